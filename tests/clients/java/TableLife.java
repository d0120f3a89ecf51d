import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;

/**
 * Times what a test does around its scan: it creates a table, writes, scans and drops it.
 *
 * <p>Usage: {@code TableLife ROUNDS SCANLAB_HOST:PORT HBASE_HOST:PORT}. One JVM with default settings visits the two
 * servers by turns, so neither has the warmer client.
 */
public final class TableLife {
  private static final int ROWS = 100, WARM_UP_ROUNDS = 3, GOAL = 20;
  private static final byte[] FAMILY = toBytes("f");

  private TableLife() {}

  private static void writeAndScan(Table table) throws IOException {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < ROWS; i++) puts.add(new Put(toBytes(i)).addColumn(FAMILY, FAMILY, new byte[100]));
    table.put(puts);
    try (ResultScanner scanner = table.getScanner(new Scan())) {
      if (scanner.next(ROWS + 1).length != ROWS) throw new IOException("the scan lost or repeated rows");
    }
  }

  private static double milliseconds(Connection connection, TableName name) throws IOException {
    long start = System.nanoTime();
    try (Admin admin = connection.getAdmin(); Table table = connection.getTable(name)) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY)).build());
      writeAndScan(table);
      admin.disableTable(name);
      admin.deleteTable(name);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  private static double median(double[] times) {
    Arrays.sort(times);
    return times[times.length / 2];
  }

  public static void main(String[] args) throws IOException {
    int rounds = Integer.parseInt(args[0]);
    double[] ours = new double[rounds], theirs = new double[rounds];
    try (Connection scanlab = ConnectionFactory.createConnection(Clients.configure("rpc", args[1]));
        Connection hbase = ConnectionFactory.createConnection(Clients.configure("rpc", args[2]))) {
      for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
        TableName name = TableName.valueOf("life_" + (round + WARM_UP_ROUNDS));
        ours[Math.max(round, 0)] = milliseconds(scanlab, name);
        theirs[Math.max(round, 0)] = milliseconds(hbase, name);
      }
    }
    System.out.printf("create, write %d rows, scan, drop: scanlab %.1f ms, HBase %.1f ms (medians of %d)%n", ROWS,
        median(ours), median(theirs), rounds);
    System.out.printf("  scanlab is %.1f times as fast (goal: at least %d)%n", median(theirs) / median(ours), GOAL);
  }
}
