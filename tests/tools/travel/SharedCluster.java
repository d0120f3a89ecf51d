import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.SnapshotDescription;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;

/**
 * Runs printed tests, and prints "NAME passed" or "NAME failed: MESSAGE" for each. A test in which this class has taken
 * HBaseTestingUtility's place shares its minicluster with the one before, unless a server would have to start for its settings.
 */
public final class SharedCluster {
  private static HBaseTestingUtility util;
  private static String startedWith;
  private static Map<String, String> applied = new HashMap<>();
  private static Configuration defaults;

  private final Configuration settings = new Configuration(false);
  private Connection connection;

  public static void main(String[] arguments) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    for (String name : Files.readAllLines(Paths.get(arguments[0]))) {
      List<Failure> failures = new JUnitCore().run(Class.forName(name)).getFailures();
      failures.forEach(failure -> failure.getException().printStackTrace());
      out.println(name + (failures.isEmpty() ? " passed" : " failed: " + failures.get(0).getException()).replace('\n', ' '));
    }
    Runtime.getRuntime().halt(0);
  }

  Configuration getConfiguration() {
    return connection == null ? settings : connection.getConfiguration();
  }

  void startMiniCluster() throws Exception {
    startMiniCluster(1);
  }

  void startMiniCluster(int servers) throws Exception {
    Map<String, String> wanted = settings.getValByRegex(".");
    // The stand-in reads all its settings as it starts, and starts quickly.
    String needs = servers + " " + settings.getValByRegex(System.getProperty("read.at.start", "."));
    if (!needs.equals(startedWith)) {
      if (util != null) {
        util.shutdownMiniCluster();
      }
      util = new HBaseTestingUtility();
      for (String wait : new String[] {"hbase.client.pause", "hbase.procedure.remote.dispatcher.delay.msec", "hbase.assignment.dispatch.wait.msec"}) {
        util.getConfiguration().setInt(wait, 5);
      }
      defaults = new Configuration(util.getConfiguration());
      wanted.forEach(util.getConfiguration()::set);
      util.startMiniCluster(servers);
      startedWith = needs;
    } else if (!wanted.equals(applied)) {
      List<Configuration> live = new ArrayList<>();
      live.add(util.getConfiguration());
      live.add(getMiniHBaseCluster().getMaster().getConfiguration());
      getMiniHBaseCluster().getRegionServerThreads().forEach(each -> live.add(each.getRegionServer().getConfiguration()));
      for (Configuration conf : live) {
        applied.keySet().forEach(conf::unset);
        applied.keySet().stream().filter(key -> defaults.get(key) != null).forEach(key -> conf.set(key, defaults.get(key)));
        wanted.forEach(conf::set);
      }
    }
    applied = wanted;
    connection = ConnectionFactory.createConnection(util.getConfiguration());
  }

  Connection getConnection() {
    return connection;
  }

  MiniHBaseCluster getMiniHBaseCluster() {
    return util.getMiniHBaseCluster();
  }

  void shutdownMiniCluster() throws Exception {
    try (Connection used = connection; Admin admin = used.getAdmin()) {
      for (TableName table : admin.listTableNames()) {
        util.deleteTable(table);
      }
      for (SnapshotDescription snapshot : admin.listSnapshots()) {
        admin.deleteSnapshot(snapshot.getName());
      }
      for (String namespace : admin.listNamespaces()) {
        if (!namespace.equals("default") && !namespace.equals("hbase")) {
          admin.deleteNamespace(namespace);
        }
      }
    }
  }
}
