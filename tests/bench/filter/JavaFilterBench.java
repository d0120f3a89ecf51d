import example.RowKeySetFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;
import scanlab.ScanLab;

/**
 * Picks a set of rows out of a large table with a filter that runs in this JVM. The scan is the JVM's first, and finds
 * the cache empty, as it would in a test.
 *
 * <p>Usage: {@code JavaFilterBench ROWS}
 */
public final class JavaFilterBench {
  private static final int KEYS = 300, COLUMNS = 5, GOAL_SECONDS = 2;
  private static final TableName TABLE = TableName.valueOf("bench");

  private JavaFilterBench() {}

  /** Spread over the whole table. */
  private static List<byte[]> chooseKeys(int rows) {
    List<byte[]> keys = new ArrayList<>();
    Random random = new Random(1);
    for (int stride = rows / KEYS; keys.size() < KEYS;) {
      keys.add(Bytes.toBytes(String.format("row%08d", keys.size() * stride + random.nextInt(stride))));
    }
    return keys;
  }

  private static double secondsToScan(Table table, List<byte[]> keys) throws IOException {
    long start = System.nanoTime();
    try (ResultScanner scanner = table.getScanner(new Scan().setFilter(new RowKeySetFilter(keys)))) {
      for (byte[] key : keys) {
        Result result = scanner.next();
        if (result == null || result.size() != COLUMNS || !Arrays.equals(result.getRow(), key)) {
          throw new IOException(Bytes.toString(key) + " came back as " + result);
        }
      }
      if (scanner.next() != null) throw new IOException("the scan gave a row too many");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[0]);
    if (rows < KEYS) throw new IllegalArgumentException("ROWS is at least " + KEYS);
    try (ScanLab lab = ScanLab.start(); Table table = lab.createTable(TABLE, "f")) {
      lab.step(String.format("{'op': 'load', 'table': '%s', 'prefix': 'row', 'rows': %d, 'value_bytes': 20,"
          + " 'columns': ['f:c0', 'f:c1', 'f:c2', 'f:c3', 'f:c4']}", TABLE, rows).replace('\'', '"'));
      lab.flush(TABLE);
      double seconds = secondsToScan(table, chooseKeys(rows));
      System.out.printf("%d keys of %d rows through a Java filter, cold: %.3f s, %.3f of the limit"
          + "   goal under %d s: %s%n", KEYS, rows, seconds, seconds / GOAL_SECONDS, GOAL_SECONDS,
          seconds < GOAL_SECONDS ? "met" : "MISSED");
    }
  }
}
