import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.util.*;
import java.util.concurrent.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.util.Bytes;

/** Gets and writes, and the mistakes that a caller can make. */
final class TableChecks extends Checks {
  static void tableChecks() {
    check("table.putGet", () -> {
      Table t = table();
      long before = System.currentTimeMillis();
      t.put(put("r", "one").addColumn(G, toBytes("z"), toBytes("two")));
      Result r = t.get(get("r"));
      equal("f:q=one g:z=two", cells(r));
      equal(true, Math.abs(r.rawCells()[0].getTimestamp() - before) < 60_000);
      equal("g:z=two", cells(t.get(get("r").addFamily(G))));
      equal(true, t.get(get("absent")).isEmpty());
    });
    check("table.versionsAndTimeRange", () -> {
      Table t = table();
      for (int ts = 1; ts <= 4; ts++) t.put(new Put(toBytes("r")).addColumn(F, Q, ts, toBytes("v" + ts)));
      equal("f:q=v4", cells(t.get(get("r"))));
      equal("f:q=v4 f:q=v3 f:q=v2", cells(t.get(get("r").readAllVersions())));
      equal("f:q=v3 f:q=v2", cells(t.get(get("r").readAllVersions().setTimeRange(2, 4))));
    });
    check("table.exists", () -> {
      Table t = filled(4, "r02");
      equal(true, t.exists(get("r01")));
      equal(false, t.exists(get("r01").addFamily(G)));
      equal("[true, false, true]", Arrays.toString(t.exists(List.of(get("r03"), get("x"), get("r00")))));
    });
    check("table.multiGet", () -> {
      Result[] got = filled(6, "r03").get(List.of(get("r05"), get("absent"), get("r00")));
      equal(List.of("f:q=v5", "", "f:q=v0"), cells(List.of(got)));
    });
    check("table.delete", () -> {
      Table t = table();
      for (int ts = 1; ts <= 2; ts++) t.put(new Put(toBytes("r")).addColumn(F, Q, ts, toBytes("v" + ts)));
      t.put(new Put(toBytes("r")).addColumn(G, Q, 1, toBytes("w")));
      t.delete(new Delete(toBytes("r")).addColumn(F, Q));
      equal("f:q=v1 g:q=w", cells(t.get(get("r"))));
      t.delete(new Delete(toBytes("r")).addFamily(G));
      equal("f:q=v1", cells(t.get(get("r"))));
      t.delete(new Delete(toBytes("r")));
      equal("", cells(t.get(get("r"))));
    });
    check("table.batch", () -> {
      Table t = filled(4, "r02");
      List<Row> actions = List.of(put("r09", "new"), get("r00"), new Delete(toBytes("r03")),
          new Increment(toBytes("n")).addColumn(F, Q, 5), get("r02"));
      Object[] results = new Object[actions.size()];
      t.batch(actions, results);
      equal("f:q=v0", cells((Result) results[1]));
      equal(5L, Bytes.toLong(((Result) results[3]).value()));
      equal("f:q=v2", cells((Result) results[4]));
      equal("n r00 r01 r02 r09", rows(t, new Scan()));
    });
    check("table.increment", () -> {
      Table t = table();
      equal(10L, t.incrementColumnValue(toBytes("r"), F, Q, 10));
      Result r = t.increment(new Increment(toBytes("r")).addColumn(F, Q, -3).addColumn(G, Q, 2));
      equal(7L, Bytes.toLong(r.getValue(F, Q)));
      equal(2L, Bytes.toLong(r.getValue(G, Q)));
    });
    check("table.append", () -> {
      Table t = table();
      equal("f:q=ab", cells(t.append(new Append(toBytes("r")).addColumn(F, Q, toBytes("ab")))));
      equal("f:q=abcd", cells(t.append(new Append(toBytes("r")).addColumn(F, Q, toBytes("cd")))));
      equal("abcd", value(t, "r"));
    });
    check("table.checkAndPut", () -> {
      Table t = table();
      equal(true, t.checkAndMutate(when("r").ifNotExists(F, Q).build(put("r", "first"))).isSuccess());
      equal(false, t.checkAndMutate(when("r").ifNotExists(F, Q).build(put("r", "second"))).isSuccess());
      equal("first", value(t, "r"));
    });
    check("table.checkAndDelete", () -> {
      Table t = filled(2);
      Delete d = new Delete(toBytes("r00"));
      equal(false, t.checkAndMutate(when("r00").ifEquals(F, Q, toBytes("no")).build(d)).isSuccess());
      equal(true, t.checkAndMutate(when("r00").ifEquals(F, Q, toBytes("v0")).build(d)).isSuccess());
      equal("r01", rows(t, new Scan()));
    });
    check("table.mutateRow", () -> {
      Table t = filled(1);
      t.mutateRow(RowMutations.of(List.of(new Delete(toBytes("r00")).addColumns(F, Q),
          new Put(toBytes("r00")).addColumn(G, Q, toBytes("moved")))));
      equal("g:q=moved", cells(t.get(get("r00"))));
    });
    check("table.bufferedMutator", () -> {
      Table t = table("k3", "k6");
      BufferedMutatorParams params = new BufferedMutatorParams(t.getName()).writeBufferSize(32 * 1024);
      try (BufferedMutator mutator = connection.getBufferedMutator(params)) {
        for (int i = 0; i < 1000; i++) mutator.mutate(put(String.format("k%03d", i), "v" + i));
        mutator.flush();
        mutator.mutate(new Delete(toBytes("k500")));
      }
      equal(999, results(t, new Scan()).size());
      equal("v999", value(t, "k999"));
    });
    check("table.eightThreads", () -> {
      Table t = table("t4");
      List<Callable<Integer>> workers = new ArrayList<>();
      for (int id = 0; id < 8; id++) {
        String prefix = "t" + id + "-";
        workers.add(() -> {
          try (Table own = connection.getTable(t.getName())) {
            for (int i = 0; i < 25; i++) {
              own.put(put(prefix + i, prefix + i));
              equal(prefix + i, value(own, prefix + i));
              own.incrementColumnValue(toBytes("total"), F, Q, 1);
            }
            return results(own, between(prefix, prefix + "~").setCaching(7)).size();
          }
        });
      }
      ExecutorService pool = Executors.newFixedThreadPool(8);
      for (Future<Integer> seen : pool.invokeAll(workers)) equal(25, seen.get());
      pool.shutdown();
      equal(200L, Bytes.toLong(t.get(get("total")).value()));
    });
  }

  static void errorChecks() {
    check("error.tableNotFound", () -> {
      TableName name = newName();
      fails(TableNotFoundException.class, () -> connection.getTable(name).get(get("r")));
      fails(TableNotFoundException.class, () -> admin.getDescriptor(name));
      fails(TableNotFoundException.class, () -> admin.disableTable(name));
    });
    check("error.tableExists", () -> {
      TableName name = table().getName();
      fails(TableExistsException.class, () -> admin.createTable(schema(name).build()));
    });
    check("error.noSuchColumnFamily", () -> {
      Table t = table();
      byte[] typo = toBytes("typo");
      fails(NoSuchColumnFamilyException.class, () -> t.get(get("r").addFamily(typo)));
      fails(NoSuchColumnFamilyException.class, () -> t.put(put("r", "v").addColumn(typo, Q, Q)));
      fails(NoSuchColumnFamilyException.class, () -> t.getScanner(typo).next());
      equal("", rows(t, new Scan()));
    });
    check("error.tableNotEnabled", () -> {
      Table t = filled(1);
      admin.disableTable(t.getName());
      fails(TableNotEnabledException.class, () -> admin.disableTable(t.getName()));
      fails(TableNotEnabledException.class, () -> t.get(get("r00")));
    });
    check("error.tableNotDisabled", () -> {
      TableName name = table().getName();
      fails(TableNotDisabledException.class, () -> admin.deleteTable(name));
      fails(TableNotDisabledException.class, () -> admin.truncateTable(name, true));
      fails(TableNotDisabledException.class, () -> admin.enableTable(name));
    });
    check("error.namespaceNotFound", () -> {
      String ns = "absent_" + RUN;
      fails(NamespaceNotFoundException.class, () -> admin.getNamespaceDescriptor(ns));
      fails(NamespaceNotFoundException.class, () -> create(schema(TableName.valueOf(ns, "t")).build()));
    });
  }
}
