import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;

/** What a test does around its scan: it creates a table, writes 100 rows, scans them and drops it. */
final class TableLife {
  private static final int ROWS = 100;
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

  static double milliseconds(Connection connection, TableName name) throws IOException {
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
}
