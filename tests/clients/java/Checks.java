import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** What the checks share: the connection, tables to work on, and assertions. */
abstract class Checks {
  static final byte[] F = toBytes("f"), G = toBytes("g"), Q = toBytes("q");
  static final String RUN = Long.toString(System.currentTimeMillis(), 36);
  static final Map<String, Step> CHECKS = new LinkedHashMap<>();
  static final Queue<TableName> CREATED = new ConcurrentLinkedQueue<>();
  static Configuration conf;
  static Connection connection;
  static Admin admin;
  static int serial;

  interface Step {
    void run() throws Exception;
  }

  // Fixtures.

  static TableName newName() {
    return TableName.valueOf("stock_" + RUN + "_" + serial++);
  }

  static ColumnFamilyDescriptor family(byte[] name, int versions) {
    return ColumnFamilyDescriptorBuilder.newBuilder(name).setMaxVersions(versions).build();
  }

  static TableDescriptorBuilder schema(TableName name) {
    return TableDescriptorBuilder.newBuilder(name).setColumnFamilies(List.of(family(F, 3), family(G, 1)));
  }

  static Table create(TableDescriptor schema, String... splits) throws IOException {
    if (splits.length == 0) admin.createTable(schema);
    else admin.createTable(schema, Bytes.toByteArrays(splits));
    CREATED.add(schema.getTableName());
    return connection.getTable(schema.getTableName());
  }

  static Table table(String... splits) throws IOException {
    return create(schema(newName()).build(), splits);
  }

  /** A table of rows r00, r01... whose f:q holds v0, v1... */
  static Table filled(int rows, String... splits) throws IOException {
    Table t = table(splits);
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < rows; i++) puts.add(put(String.format("r%02d", i), "v" + i));
    t.put(puts);
    return t;
  }

  /** A table of one row with five columns. */
  static Table wide() throws IOException {
    Table t = table();
    Put row = new Put(toBytes("wide"));
    for (String column : List.of("a", "b", "c", "d", "e")) row.addColumn(F, toBytes(column), toBytes("1"));
    t.put(row);
    return t;
  }

  static void drop(TableName name) throws IOException {
    CREATED.remove(name);
    if (admin.isTableEnabled(name)) admin.disableTable(name);
    admin.deleteTable(name);
  }

  static Put put(String row, String value) {
    return new Put(toBytes(row)).addColumn(F, Q, toBytes(value));
  }

  static Get get(String row) {
    return new Get(toBytes(row));
  }

  static Scan between(String start, String stop) {
    return new Scan().withStartRow(toBytes(start)).withStopRow(toBytes(stop));
  }

  static CheckAndMutate.Builder when(String row) {
    return CheckAndMutate.newBuilder(toBytes(row));
  }

  // Readers that turn answers into text.

  static String value(Table t, String row) throws IOException {
    return Bytes.toString(t.get(get(row)).getValue(F, Q));
  }

  static List<Result> results(Table t, Scan scan) throws IOException {
    List<Result> all = new ArrayList<>();
    try (ResultScanner scanner = t.getScanner(scan)) {
      for (Result r; (r = scanner.next()) != null;) all.add(r);
    }
    return all;
  }

  static String rows(Table t, Scan scan) throws IOException {
    return rows(results(t, scan));
  }

  static String rows(List<Result> results) {
    return results.stream().map(r -> Bytes.toString(r.getRow())).collect(Collectors.joining(" "));
  }

  static String cells(Result result) {
    if (result.isEmpty()) return "";
    return result.listCells().stream()
        .map(c -> Bytes.toString(CellUtil.cloneFamily(c)) + ":" + Bytes.toString(CellUtil.cloneQualifier(c))
            + "=" + Bytes.toString(CellUtil.cloneValue(c)))
        .collect(Collectors.joining(" "));
  }

  static List<String> cells(List<Result> results) {
    return results.stream().map(StockClient::cells).collect(Collectors.toList());
  }

  static List<String> strings(byte[][] keys) {
    return Arrays.stream(keys).map(Bytes::toString).collect(Collectors.toList());
  }

  static String range(RegionInfo region) {
    return Bytes.toString(region.getStartKey()) + ".." + Bytes.toString(region.getEndKey());
  }

  static String ranges(TableName name) throws IOException {
    return admin.getRegions(name).stream().map(StockClient::range).collect(Collectors.toList()).toString();
  }

  static HRegionLocation locate(Table t, String row) throws IOException {
    try (RegionLocator locator = connection.getRegionLocator(t.getName())) {
      return locator.getRegionLocation(toBytes(row));
    }
  }

  /** The metrics of a table's only region. */
  static RegionMetrics metrics(Table t) throws IOException {
    List<RegionMetrics> all = admin.getRegionMetrics(locate(t, "r").getServerName(), t.getName());
    equal(1, all.size());
    return all.get(0);
  }

  // Assertions.

  static void check(String name, Step body) {
    CHECKS.put(name, body);
  }

  static void equal(Object expected, Object got) {
    if (!expected.equals(got)) throw new AssertionError("expected <" + expected + "> got <" + got + ">");
  }

  static void fails(Class<? extends Exception> expected, Step step) {
    try {
      step.run();
    } catch (Exception e) {
      if (expected.isInstance(e)) return;
      throw new AssertionError("expected " + expected.getSimpleName() + " got " + e);
    }
    throw new AssertionError("expected " + expected.getSimpleName() + " got no exception");
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    for (int i = 0; i < 300; i++) {
      if (condition.call()) return;
      Thread.sleep(100);
    }
    throw new AssertionError("never saw " + what);
  }
}
