import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.util.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;

/** Namespaces, tables and regions. */
final class AdminChecks extends Checks {
  static void namespaceChecks() {
    check("namespace.builtIn", () -> {
      Set<String> names = new HashSet<>();
      for (NamespaceDescriptor d : admin.listNamespaceDescriptors()) names.add(d.getName());
      equal(true, names.containsAll(List.of("default", "hbase")));
    });
    check("namespace.createAndDelete", () -> {
      String ns = "life_" + RUN;
      admin.createNamespace(NamespaceDescriptor.create(ns).addConfiguration("team", "search").build());
      equal("search", admin.getNamespaceDescriptor(ns).getConfigurationValue("team"));
      equal(true, List.of(admin.listNamespaces()).contains(ns));
      admin.deleteNamespace(ns);
      equal(false, List.of(admin.listNamespaces()).contains(ns));
    });
    check("namespace.holdsTables", () -> {
      String ns = "home_" + RUN;
      admin.createNamespace(NamespaceDescriptor.create(ns).build());
      TableName name = TableName.valueOf(ns, "users");
      Table t = create(schema(name).build());
      t.put(put("ann", "1"));
      equal("1", value(t, "ann"));
      equal(List.of(name), List.of(admin.listTableNamesByNamespace(ns)));
      drop(name);
      admin.deleteNamespace(ns);
    });
  }

  static void adminChecks() {
    check("admin.createExistsDelete", () -> {
      TableName name = newName();
      equal(false, admin.tableExists(name));
      create(schema(name).build());
      equal(true, admin.tableExists(name));
      equal(true, admin.isTableAvailable(name));
      drop(name);
      equal(false, admin.tableExists(name));
    });
    check("admin.createWithSplits", () -> {
      TableName name = table("g", "p").getName();
      equal("[..g, g..p, p..]", ranges(name));
      for (RegionInfo region : admin.getRegions(name)) equal(name, region.getTable());
    });
    check("admin.listTableNames", () -> {
      List<TableName> mine = List.of(table().getName(), table().getName());
      List<TableName> listed = List.of(admin.listTableNames());
      equal(true, listed.containsAll(mine));
      equal(false, listed.contains(TableName.META_TABLE_NAME));
    });
    check("admin.getDescriptor", () -> {
      ColumnFamilyDescriptor family = ColumnFamilyDescriptorBuilder.newBuilder(F)
          .setMaxVersions(7).setBlocksize(4096).setTimeToLive(3600).setInMemory(true).build();
      TableName name = newName();
      create(TableDescriptorBuilder.newBuilder(name).setColumnFamily(family).setValue("app", "x").build());
      TableDescriptor read = admin.getDescriptor(name);
      equal("x", read.getValue("app"));
      equal(1, read.getColumnFamilyCount());
      ColumnFamilyDescriptor f = read.getColumnFamily(F);
      equal(List.of(7, 4096, 3600, true),
          List.of(f.getMaxVersions(), f.getBlocksize(), f.getTimeToLive(), f.isInMemory()));
    });
    check("admin.modifyColumnFamily", () -> {
      Table t = table();
      admin.modifyColumnFamily(t.getName(), family(G, 2));
      equal(2, admin.getDescriptor(t.getName()).getColumnFamily(G).getMaxVersions());
      for (int ts = 1; ts <= 3; ts++) t.put(new Put(toBytes("r")).addColumn(G, Q, ts, toBytes("v" + ts)));
      equal("g:q=v3 g:q=v2", cells(t.get(get("r").readAllVersions())));
    });
    check("admin.addColumnFamily", () -> {
      Table t = table();
      t.put(put("r", "old"));
      admin.addColumnFamily(t.getName(), family(toBytes("h"), 1));
      t.put(new Put(toBytes("r")).addColumn(toBytes("h"), Q, toBytes("new")));
      equal("f:q=old h:q=new", cells(t.get(get("r"))));
    });
    check("admin.deleteColumnFamily", () -> {
      Table t = table();
      t.put(put("r", "kept").addColumn(G, Q, toBytes("gone")));
      admin.deleteColumnFamily(t.getName(), G);
      equal(false, admin.getDescriptor(t.getName()).hasColumnFamily(G));
      equal("f:q=kept", cells(t.get(get("r"))));
    });
    check("admin.disableEnable", () -> {
      Table t = filled(3);
      admin.disableTable(t.getName());
      equal(true, admin.isTableDisabled(t.getName()));
      equal(false, admin.isTableEnabled(t.getName()));
      admin.enableTable(t.getName());
      equal(true, admin.isTableEnabled(t.getName()));
      equal("r00 r01 r02", rows(t, new Scan()));
    });
    check("admin.truncateKeepingSplits", () -> truncate(true, "[..r05, r05..]"));
    check("admin.truncateDroppingSplits", () -> truncate(false, "[..]"));
    check("admin.flush", () -> {
      Table t = filled(3);
      equal(0, metrics(t).getStoreFileCount());
      admin.flush(t.getName());
      equal(1, metrics(t).getStoreFileCount());
      equal("r00 r01 r02", rows(t, new Scan()));
    });
    check("admin.majorCompact", () -> {
      Table t = filled(3);
      admin.flush(t.getName());
      t.delete(new Delete(toBytes("r01")).addFamily(F));
      admin.flush(t.getName());
      equal("r00 r01 r02", rows(t, new Scan().setRaw(true)));
      admin.majorCompact(t.getName());
      await("one store file", () -> metrics(t).getStoreFileCount() == 1);
      await("idle", () -> admin.getCompactionState(t.getName()) == CompactionState.NONE);
      equal("r00 r02", rows(t, new Scan().setRaw(true)));
    });
    check("admin.split", () -> {
      Table t = filled(6);
      admin.flush(t.getName());
      admin.split(t.getName(), toBytes("r03"));
      await("two regions", () -> ranges(t.getName()).equals("[..r03, r03..]"));
      t.put(put("r04", "after"));
      equal("after", value(t, "r04"));
      equal("r00 r01 r02 r03 r04 r05", rows(t, new Scan()));
    });
    check("admin.getRegionMetrics", () -> {
      Table t = table();
      for (String row : List.of("a", "b", "c")) t.put(put(row, "v"));
      equal("v", value(t, "b"));
      RegionMetrics m = metrics(t);
      equal(true, Arrays.equals(admin.getRegions(t.getName()).get(0).getRegionName(), m.getRegionName()));
      equal(2, m.getStoreCount());
      equal(3L, m.getWriteRequestCount());
      equal(1L, m.getReadRequestCount());
    });
    check("admin.getClusterMetrics", () -> {
      ServerName host = locate(table(), "r").getServerName();
      ClusterMetrics m = admin.getClusterMetrics();
      equal(true, m.getHBaseVersion().startsWith("2."));
      equal(false, m.getClusterId().isEmpty());
      equal(admin.getMaster(), m.getMasterName());
      equal(Set.of(host), m.getLiveServerMetrics().keySet());
      equal(List.of(), m.getDeadServerNames());
    });
    check("admin.clearBlockCache", () -> {
      Table t = filled(10);
      admin.flush(t.getName());
      rows(t, new Scan().setCacheBlocks(false));
      equal(0L, admin.clearBlockCache(t.getName()).getEvictedBlocks());
      rows(t, new Scan());
      equal(1L, admin.clearBlockCache(t.getName()).getEvictedBlocks());
      equal(0L, admin.clearBlockCache(t.getName()).getEvictedBlocks());
    });
    check("locator.regionOfRow", () -> {
      Table t = table("g", "p");
      equal("..g", range(locate(t, "fzz").getRegion()));
      equal("g..p", range(locate(t, "g").getRegion()));
      equal("p..", range(locate(t, "zebra").getRegion()));
    });
    check("locator.allRegions", () -> {
      try (RegionLocator locator = connection.getRegionLocator(table("g", "p").getName())) {
        equal(List.of("", "g", "p"), strings(locator.getStartKeys()));
        equal(List.of("g", "p", ""), strings(locator.getEndKeys()));
        equal(3, locator.getAllRegionLocations().size());
        for (HRegionLocation at : locator.getAllRegionLocations()) {
          equal(true, admin.getRegions(at.getServerName()).contains(at.getRegion()));
        }
      }
    });
  }

  static void truncate(boolean keepSplits, String expectedRanges) throws Exception {
    Table t = filled(10, "r05");
    admin.disableTable(t.getName());
    admin.truncateTable(t.getName(), keepSplits);
    equal(expectedRanges, ranges(t.getName()));
    t.put(put("r07", "again"));
    equal("r07", rows(t, new Scan()));
  }
}
