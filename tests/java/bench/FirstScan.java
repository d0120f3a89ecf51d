import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import scanlab.ScanLab;

/**
 * One measured JVM: gets a server, creates a table, puts a row, scans it, and prints its resident kilobytes.
 * The argument is "scanlab", "minicluster", or the ZooKeeper port of a server in another process.
 */
final class FirstScan {
  static final String DONE = "scanned ";

  private FirstScan() {}

  public static void main(String[] args) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection(server(args[0]))) {
      scanOneRow(connection);
      System.out.println(DONE + residentKilobytes());
    }
    // The minicluster's exit hooks take a minute, and its files go with the working directory.
    if (args[0].equals("minicluster")) {
      Runtime.getRuntime().halt(0);
    }
  }

  private static Configuration server(String kind) throws Exception {
    if (kind.equals("scanlab")) {
      return ScanLab.start().configuration();
    }
    if (kind.equals("minicluster")) {
      HBaseTestingUtility utility = new HBaseTestingUtility();
      utility.startMiniCluster();
      return utility.getConfiguration();
    }
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.zookeeper.quorum", "127.0.0.1:" + kind);
    return conf;
  }

  private static void scanOneRow(Connection connection) throws IOException {
    TableName name = TableName.valueOf("t");
    byte[] word = Bytes.toBytes("f");
    try (Admin admin = connection.getAdmin(); Table table = connection.getTable(name)) {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name).setColumnFamily(ColumnFamilyDescriptorBuilder.of(word)).build());
      table.put(new Put(word).addColumn(word, word, word));
      try (ResultScanner scanner = table.getScanner(new Scan())) {
        if (!Bytes.equals(word, scanner.next().value())) {
          throw new IOException("the scan did not return what was put");
        }
      }
    }
  }

  private static String residentKilobytes() throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS:"))
        .findFirst().get().replaceAll("\\D", "");
  }
}
