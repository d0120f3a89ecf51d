import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Usage: Crowd HOST:PORT SERVER_PID ROUNDS SECONDS_A_ROUND. 64 clients, each with a connection of its own and no
 * retries, write, count, get and scan. After each round they disconnect and the table is compacted, so that the server
 * holds the same data, and its descriptors and memory are read.
 */
public final class Crowd {
  private static final int CLIENTS = 64;
  private static final int ROWS_EACH = 20;
  private static final TableName TABLE = TableName.valueOf("crowd");
  private static final byte[] FAMILY = Bytes.toBytes("f");
  private static final byte[] COLUMN = Bytes.toBytes("q");
  private static final byte[] TOTAL = Bytes.toBytes("total");

  private Crowd() {}

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }

  /** Returns how many turns it took. Each overwrites the client's rows, reads them back, and adds 1 to the total. */
  private static long work(Configuration settings, int client, long milliseconds) throws IOException {
    byte[] prefix = Bytes.toBytes(String.format("%02d-", client));
    long turns = 0;
    try (Connection connection = ConnectionFactory.createConnection(settings);
        Table table = connection.getTable(TABLE)) {
      long end = System.currentTimeMillis() + milliseconds;
      do {
        long value = ++turns;
        List<Put> puts = new ArrayList<>();
        for (int row = 0; row < ROWS_EACH; row++) {
          puts.add(new Put(Bytes.add(prefix, Bytes.toBytes(row))).addColumn(FAMILY, COLUMN, Bytes.toBytes(value)));
        }
        table.put(puts);
        table.incrementColumnValue(TOTAL, FAMILY, COLUMN, 1);
        check(Bytes.toLong(table.get(new Get(puts.get(0).getRow())).value()) == value, "a get missed a write");
        int fresh = 0;
        try (ResultScanner rows = table.getScanner(new Scan().setStartStopRowForPrefixScan(prefix).setCaching(8))) {
          for (Result row : rows) {
            fresh += Bytes.toLong(row.value()) == value ? 1 : 0;
          }
        }
        check(fresh == ROWS_EACH, "a scan found " + fresh + " of " + ROWS_EACH + " writes");
      } while (System.currentTimeMillis() < end);
    }
    return turns;
  }

  private static long round(Configuration settings, long milliseconds) throws Exception {
    List<Callable<Long>> clients = new ArrayList<>();
    for (int i = 0; i < CLIENTS; i++) {
      int client = i;
      clients.add(() -> work(settings, client, milliseconds));
    }
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    try {
      long turns = 0;
      for (Future<Long> client : threads.invokeAll(clients)) {
        turns += client.get();
      }
      return turns;
    } finally {
      threads.shutdown();
    }
  }

  /** Waits a while for the count to fall to `expected`, since a client closes its sockets in the background. */
  private static int descriptors(String pid, int expected) throws InterruptedException {
    File all = new File("/proc/" + pid + "/fd");
    for (int tries = 0; tries < 300 && all.list().length > expected; tries++) {
      Thread.sleep(100);
    }
    return all.list().length;
  }

  private static long residentKilobytes(String pid) throws IOException {
    return Files.readAllLines(Paths.get("/proc", pid, "status")).stream().filter(line -> line.startsWith("VmRSS"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
  }

  public static void main(String[] arguments) throws Exception {
    Configuration settings = HBaseConfiguration.create();
    settings.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.RpcConnectionRegistry");
    settings.set("hbase.client.bootstrap.servers", arguments[0]);
    settings.setInt("hbase.client.retries.number", 0);
    String pid = arguments[1];
    try (Connection connection = ConnectionFactory.createConnection(settings);
        Admin admin = connection.getAdmin();
        Table table = connection.getTable(TABLE)) {
      admin.createTable(TableDescriptorBuilder.newBuilder(TABLE).setColumnFamily(ColumnFamilyDescriptorBuilder.of(FAMILY))
          .build(), new byte[][] {Bytes.toBytes("32")});
      long turns = work(settings, 0, 0);
      int before = Integer.MAX_VALUE;
      for (int round = 0; round <= Integer.parseInt(arguments[2]); round++) {
        turns += round > 0 ? round(settings, 1000L * Integer.parseInt(arguments[3])) : 0;
        admin.flush(TABLE);
        admin.majorCompact(TABLE);
        check(Bytes.toLong(table.get(new Get(TOTAL)).value()) == turns, "an increment was lost or repeated");
        int open = descriptors(pid, before);
        check(open <= before, "the server has " + open + " descriptors, and had " + before);
        before = round == 0 ? open : before;
        System.out.printf("  round %d: %d writes so far, %d descriptors, %.1f MB%n", round, turns * (ROWS_EACH + 1),
            open, residentKilobytes(pid) / 1024.0);
      }
    }
  }
}
