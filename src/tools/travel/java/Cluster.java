import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** The frame of the program that `scanlab confirm` compiles and runs. */
class Cluster extends Helpers {
  static final String NAMESPACE = "scanlab_" + UUID.randomUUID().toString().replace("-", "");

  static final PrintStream OUT = System.out;

  static final PrintStream ERRORS = System.err;

  final Configuration conf = HBaseConfiguration.create();

  final ReentrantLock busy = new ReentrantLock(true);

  volatile boolean stopping;

  boolean broken;

  boolean differs;

  int compared;

  int wrong;

  String scanlabs;

  public static void main(String[] arguments) throws Exception {
    if (!Boolean.getBoolean("trace")) {
      System.setErr(new PrintStream(new OutputStream() {
        @Override
        public void write(int ignored) {
        }
      }));
      System.setOut(System.err);
    }
    System.exit(new Cluster().confirm(arguments[0]));
  }

  /** The printed steps take its place. */
  void scenarios() throws Exception {
  }

  int confirm(String address) {
    Matcher parts = Pattern.compile("([^\\s/]+?):(\\d{1,5})(?::(/\\S*[^/\\s]))?").matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65535) {
      ERRORS.println("scanlab: a cluster is named by its ZooKeeper, as HOST[,HOST...]:PORT[:/PARENT]");
      return 2;
    }
    // An hbase-site.xml on the class path must not lead to another cluster.
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.ZKConnectionRegistry");
    for (String prefix : Arrays.asList("hbase.zookeeper.", "hbase.client.zookeeper.")) {
      conf.set(prefix + "quorum", parts.group(1));
      conf.set(prefix + "property.clientPort", parts.group(2));
    }
    conf.set("zookeeper.znode.parent", parts.group(3) == null ? "/hbase" : parts.group(3));
    conf.setInt("zookeeper.recovery.retry", 2);
    conf.setInt("hbase.client.retries.number", 7);
    conf.setInt("hbase.client.sync.wait.timeout.msec", 180_000);
    try {
      within(20, admin -> admin.listNamespaceDescriptors());
    } catch (Exception e) {
      ERRORS.println("scanlab: no HBase answers at " + address + ": " + reason(e));
      return 1;
    }
    Thread steps = Thread.currentThread();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> removeNamespace(steps)));
    try {
      busy.lock();
      within(60, admin -> admin.createNamespace(NamespaceDescriptor.create(NAMESPACE).build()));
      OUT.println("Running in the namespace " + NAMESPACE);
      scenarios();
      OUT.println((compared - wrong) + " of " + compared + " answers are as expected");
      return wrong > 0 || compared == 0 ? 1 : 0;
    } catch (Exception e) {
      if (!stopping) {
        ERRORS.println("scanlab: " + address + ": " + reason(e));
      }
      return 1;
    } finally {
      busy.unlock();
    }
  }

  static String reason(Exception e) {
    return e instanceof TimeoutException ? "it took too long" : cause(e).toString().split("\n")[0];
  }

  interface Task {
    void run(Admin admin) throws Exception;
  }

  /** The client's own time-outs add up to many minutes. Time in which it is busy, as with loading classes, counts for less. */
  void within(int seconds, Task task) throws Exception {
    FutureTask<Void> future = new FutureTask<>(() -> {
      try (Connection own = ConnectionFactory.createConnection(conf); Admin admin = own.getAdmin()) {
        task.run(admin);
        return null;
      }
    });
    Thread thread = new Thread(future);
    thread.start();
    for (int left = seconds * 100; left > 0 && thread.isAlive(); left -= thread.getState() == Thread.State.RUNNABLE ? 1 : 10) {
      thread.join(100);
    }
    future.get(0, TimeUnit.SECONDS);
  }

  static void empty(Admin admin) throws IOException {
    for (TableName table : admin.listTableNamesByNamespace(NAMESPACE)) {
      if (!admin.isTableDisabled(table)) {
        admin.disableTable(table);
      }
      admin.deleteTable(table);
    }
    admin.deleteSnapshots(Pattern.compile(NAMESPACE + "-.*"));
  }

  /** It runs as the JVM ends, for whatever reason. The master may still be at a step that was cut short. */
  void removeNamespace(Thread steps) {
    stopping = true;
    try {
      if (!busy.tryLock(10, TimeUnit.SECONDS)) {
        steps.interrupt();
      }
      within(15, admin -> admin.listNamespaceDescriptors());
      within(180, admin -> patiently(() -> {
        try {
          empty(admin);
          admin.deleteNamespace(NAMESPACE);
        } catch (NamespaceNotFoundException e) {
          // It was never made.
        }
      }));
      System.setOut(System.err);
    } catch (Exception e) {
      ERRORS.println("scanlab: cannot remove the namespace " + NAMESPACE + " and the snapshots " + NAMESPACE + "-*: " + reason(e));
      Runtime.getRuntime().halt(1);
    }
  }

  /** A region splits or merges again only once its parent's files are cleared away, which HBase does every two minutes. */
  static void patiently(Action action) throws Exception {
    for (int tries = 1; tries < 50; tries++) {
      if (errorOf(action).equals("no error")) {
        return;
      }
      Thread.sleep(3000);
    }
    action.run();
  }

  void start(String rpcClient, String... settings) throws Exception {
    if (connection != null) {
      connection.close();
      within(180, Cluster::empty);
    }
    Configuration own = new Configuration(conf);
    own.set("hbase.rpc.client.impl", rpcClient);
    for (int i = 0; i < settings.length; i += 2) {
      own.set(settings[i], settings[i + 1]);
    }
    connection = ConnectionFactory.createConnection(own);
    admin = connection.getAdmin();
    broken = false;
  }

  /** Between two steps, the removal of the namespace may begin. */
  boolean goesOn() throws InterruptedException {
    busy.unlock();
    busy.lock();
    if (stopping) {
      throw new InterruptedException();
    }
    return !broken;
  }

  /** After a write has failed, the rest of its scenario would only repeat the difference. */
  void step(String line, boolean reads, String scanlabsAnswer, Action action) throws Exception {
    if (!goesOn()) {
      return;
    }
    differs = false;
    scanlabs = scanlabsAnswer;
    Thread.sleep(1); // two writes in one millisecond would share a timestamp
    try {
      action.run();
    } catch (Exception e) {
      if (stopping) {
        throw e;
      }
      within(20, admin -> admin.listNamespaceDescriptors());
      assertEquals(line, "no error", cause(e).getClass().getSimpleName());
      OUT.println("  message  " + reason(e) + (reads ? "" : "\nThe rest of this scenario is not run."));
      broken = !reads;
    }
    if (scanlabs != null && !differs) {
      OUT.println(line + " is as expected on the cluster, but not on scanlab");
    }
    compared++;
    wrong += differs ? 1 : 0;
  }

  void unrepeatable(String why, Action action) throws InterruptedException {
    if (goesOn()) {
      OUT.println(why);
      errorOf(action);
    }
  }

  @Override
  void assertEquals(String line, Object expected, Object actual) {
    List<String> wanted = Arrays.asList(expected.toString().split("\n"));
    List<String> got = Arrays.asList(actual.toString().split("\n"));
    int same = 0;
    while (same < wanted.size() && same < got.size() && fits(wanted.get(same), got.get(same))) {
      same++;
    }
    if (same == wanted.size() && same == got.size()) {
      return;
    }
    differs = true;
    OUT.println(line + " differs" + (same > 0 ? ", after " + same + " that are alike" : ""));
    show("  expected ", wanted.subList(same, wanted.size()));
    show("  got      ", got.subList(same, got.size()));
    if (scanlabs != null && fits(scanlabs, actual.toString())) {
      OUT.println("  scanlab gives the same as the cluster");
    }
  }

  /** "now" stands for a timestamp from the cluster's clock. */
  static boolean fits(String expected, String actual) {
    return expected.equals(actual) || actual.matches(Pattern.quote(expected).replace("/now", "/\\E(?:now|\\d+)\\Q"));
  }

  static void show(String label, List<String> lines) {
    for (String line : lines.isEmpty() ? Arrays.asList("") : lines.subList(0, Math.min(5, lines.size()))) {
      OUT.println(label + (line.isEmpty() ? "nothing" : line.length() > 2000 ? line.substring(0, 2000) + "..." : line));
    }
    if (lines.size() > 5) {
      OUT.println(label + "and " + (lines.size() - 5) + " more");
    }
  }

  /** The state is NONE also until the compaction has begun. */
  void compact(TableName table, boolean major, byte[]... row) throws Exception {
    if (row.length > 0 && major) {
      admin.majorCompactRegion(region(table, row[0]).getRegionName());
    } else if (row.length > 0) {
      admin.compactRegion(region(table, row[0]).getRegionName());
    } else if (major) {
      admin.majorCompact(table);
    } else {
      admin.compact(table);
    }
    for (int idle = 0; idle < 4; idle = admin.getCompactionState(table) == CompactionState.NONE ? idle + 1 : 0) {
      Thread.sleep(250);
    }
  }

  @Override
  TableName name(String table) {
    return TableName.valueOf(NAMESPACE, table);
  }
}
