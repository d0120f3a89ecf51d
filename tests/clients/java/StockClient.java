import java.io.File;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;

/**
 * What applications and their test fixtures do with the stock HBase client.
 *
 * <p>Usage: {@code StockClient rpc|zookeeper HOST:PORT [CONTROL_HOST:PORT]}. Without a control port it arms no
 * faults, and passes against real HBase too. Prints a line for each check; exits with 1 if one failed.
 */
public final class StockClient extends Checks {
  /** Runs a step on its own thread, so that a hang costs one check. Returns its failure, or null. */
  static String attempt(Step step) throws InterruptedException {
    FutureTask<Void> task = new FutureTask<>(() -> {
      step.run();
      return null;
    });
    new Thread(task).start();
    try {
      task.get(90, TimeUnit.SECONDS);
      return null;
    } catch (TimeoutException e) {
      task.cancel(true);
      return "timed out";
    } catch (ExecutionException e) {
      String where = Arrays.stream(e.getCause().getStackTrace())
          .filter(f -> f.getMethodName().startsWith("lambda$") && f.getClassName().endsWith("Checks"))
          .map(f -> " (line " + f.getLineNumber() + ")").findFirst().orElse("");
      return e.getCause().toString().lines().findFirst().orElse("") + where;
    }
  }

  static Configuration configure(String registry, String address, File scratch) {
    Configuration c = Clients.impatient(Clients.configure(registry, address));
    c.setInt("mapreduce.client.completion.pollinterval", 100);
    c.set("hadoop.tmp.dir", scratch.getPath());
    c.set("mapreduce.jobtracker.staging.root.dir", new File(scratch, "staging").getPath());
    return c;
  }

  static int runChecks() throws Exception {
    connection = ConnectionFactory.createConnection(conf);
    admin = connection.getAdmin();
    int failed = 0;
    for (Map.Entry<String, Step> check : CHECKS.entrySet()) {
      String failure = attempt(() -> {
        check.getValue().run();
        for (TableName name : List.copyOf(CREATED)) drop(name);
      });
      System.out.println(failure == null ? "ok " + check.getKey() : "FAILED " + check.getKey() + ": " + failure);
      if (failure != null) failed++;
    }
    connection.close();
    return failed;
  }

  public static void main(String[] args) throws Exception {
    AdminChecks.namespaceChecks();
    AdminChecks.adminChecks();
    TableChecks.tableChecks();
    TableChecks.errorChecks();
    ScanChecks.scanChecks();
    ScanChecks.mapReduceChecks();
    if (args.length > 2) FaultChecks.faultChecks(args[2]);
    File scratch = Files.createTempDirectory("stock-client").toFile();
    conf = configure(args[0], args[1], scratch);
    int failed;
    try {
      failed = runChecks();
    } finally {
      FileUtil.fullyDelete(scratch);
    }
    System.out.println((CHECKS.size() - failed) + " passed, " + failed + " failed");
    System.exit(failed == 0 ? 0 : 1);
  }
}
