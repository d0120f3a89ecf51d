import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** One table on one server, and the work that is timed on it. Each read throws if its answer is wrong. */
final class BenchTable {
  private static final int ROWS_PER_BATCH = 1000;

  private final Connection connection;
  private final TableName name;
  final int rows;
  private int getsMade;

  BenchTable(Connection connection, String name, int rows) {
    this.connection = connection;
    this.name = TableName.valueOf(name);
    this.rows = rows;
  }

  /** HBase is kept from compacting and splitting, which scanlab does not do and which would disturb later runs. */
  void createAfresh() throws IOException {
    try (Admin admin = connection.getAdmin()) {
      if (admin.tableExists(name)) {
        admin.disableTable(name);
        admin.deleteTable(name);
      }
      admin.createTable(TableDescriptorBuilder.newBuilder(name).setCompactionEnabled(false).setSplitEnabled(false)
          .setValue("hbase.hstore.blockingStoreFiles", "1000")
          .setColumnFamily(ColumnFamilyDescriptorBuilder.of(Rows.FAMILY)).build());
    }
  }

  void loadAndFlush() throws IOException {
    try (Table table = connection.getTable(name); Admin admin = connection.getAdmin()) {
      for (int next = 0; next < rows;) {
        List<Put> batch = new ArrayList<>();
        while (batch.size() < ROWS_PER_BATCH && next < rows) batch.add(Rows.put(next++));
        table.put(batch);
      }
      admin.flush(name);
    }
  }

  void scan(boolean reversed) throws IOException {
    try (Table table = connection.getTable(name);
        ResultScanner scanner = table.getScanner(new Scan().setReversed(reversed))) {
      for (int i = 0; i < rows; i++) Rows.check(scanner.next(), reversed ? rows - 1 - i : i);
      if (scanner.next() != null) throw new IOException("the scan gave a row too many");
    }
  }

  /** The metrics, if they are asked for. They cost HBase time, so a timed run does without. */
  Map<String, Long> dropEveryRow(boolean withMetrics) throws IOException {
    Scan scan = new Scan().setScanMetricsEnabled(withMetrics).setFilter(
        new SingleColumnValueFilter(Rows.FAMILY, Rows.QUALIFIERS[2], CompareOperator.EQUAL, Bytes.toBytes("none")));
    try (Table table = connection.getTable(name); ResultScanner scanner = table.getScanner(scan)) {
      if (scanner.next() != null) throw new IOException("the filter let a row through");
      return withMetrics ? scanner.getScanMetrics().getMetricsMap() : Map.of();
    }
  }

  /** Each run asks for other rows. */
  void getAtRandom(int gets) throws IOException {
    try (Table table = connection.getTable(name)) {
      for (int i = 0; i < gets; i++) {
        int number = Math.floorMod(Rows.mix(++getsMade), rows);
        Rows.check(table.get(new Get(Rows.key(number))), number);
      }
    }
  }

  void warmCache() throws IOException {
    scan(false);
    getAtRandom(rows / 200);
    checkCache();
  }

  /** That the filter is shown every row, and that all of them come from the cache. */
  void checkCache() throws IOException {
    Map<String, Long> metrics = dropEveryRow(true);
    if (metrics.get("ROWS_FILTERED") != rows || metrics.get("BLOCK_READ_OPS_COUNT") != 0
        || metrics.get("BYTES_READ_FROM_MEMSTORE") != 0) {
      throw new IOException("the table is not all flushed and cached: " + metrics);
    }
  }
}
