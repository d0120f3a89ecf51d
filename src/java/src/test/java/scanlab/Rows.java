package scanlab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** A small table for tests. */
final class Rows {
  static final TableName TABLE = TableName.valueOf("t");
  static final byte[] FAMILY = Bytes.toBytes("f");

  private Rows() {}

  /** Each row gets three columns. */
  static Table create(ScanLab lab, String... rows) throws IOException {
    Table table = lab.createTable(TABLE, "f");
    for (String row : rows) {
      Put put = new Put(Bytes.toBytes(row));
      for (String column : new String[] {"x", "y", "z"}) {
        put.addColumn(FAMILY, Bytes.toBytes(column), Bytes.toBytes(row));
      }
      table.put(put);
    }
    return table;
  }

  /** The row of each result, with spaces between. */
  static String scan(Table table, Scan scan) throws IOException {
    List<String> rows = new ArrayList<>();
    try (ResultScanner scanner = table.getScanner(scan)) {
      for (Result result = scanner.next(); result != null; result = scanner.next()) {
        rows.add(Bytes.toString(result.getRow()));
      }
    }
    return String.join(" ", rows);
  }

  static String tables(Connection connection) throws IOException {
    List<String> names = new ArrayList<>();
    try (Admin admin = connection.getAdmin()) {
      for (TableName name : admin.listTableNames()) {
        names.add(name.getNameAsString());
      }
    }
    return String.join(" ", names);
  }
}
