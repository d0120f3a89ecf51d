import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/**
 * Times the stock client against scanlab and real HBase.
 *
 * <p>Usage: {@code StockBench short|long ROWS SCANLAB_PID SCANLAB_HOST:PORT HBASE_HOST:PORT}. One JVM with default
 * settings visits the servers by turns, so neither has the warmer client.
 */
public final class StockBench {
  private static final int SCALE = 10, SCALE_GOAL = 12;
  private static final double WARM_UP_SECONDS = 4;
  private static final int TESTS = 11, WARM_UP_TESTS = 3;
  private static final int RUNS = 4, ROWS_PER_GET = 50;

  private interface Action {
    void on(BenchTable table) throws IOException;
  }

  private record Work(String name, double goal, int runs, Action setUp, Action timed) {
    Work(String name, double goal, int runs, Action timed) {
      this(name, goal, runs, table -> {}, timed);
    }

    double seconds(BenchTable table) throws IOException {
      setUp.on(table);
      long start = System.nanoTime();
      timed.on(table);
      return (System.nanoTime() - start) / 1e9;
    }
  }

  private static final Work LOAD =
      new Work("load and flush, s", 3, 2, BenchTable::createAfresh, BenchTable::loadAndFlush);
  private static final Work FILTER = new Work("filter drops every row, s", 10, 3, table -> table.dropEveryRow(false));
  private static final List<Work> READS = List.of(
      new Work("full scan, s", 1.5, 3, table -> table.scan(false)),
      FILTER,
      new Work("reversed scan, s", 10, 1, table -> table.scan(true)),
      new Work("random gets, s", 3, 3, table -> table.getAtRandom(table.rows / ROWS_PER_GET)));

  private final Connection scanlab, hbase;
  private final Path serverThreads;
  private final BenchTable ours, theirs, ourSmall, theirSmall;
  private final StringBuilder scaling = new StringBuilder();

  private StockBench(Connection scanlab, Connection hbase, String pid, int rows) {
    this.scanlab = scanlab;
    this.hbase = hbase;
    serverThreads = Path.of("/proc", pid, "task");
    ours = new BenchTable(scanlab, "large", rows);
    theirs = new BenchTable(hbase, "large", rows);
    ourSmall = new BenchTable(scanlab, "small", rows / SCALE);
    theirSmall = new BenchTable(hbase, "small", rows / SCALE);
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  private static void printRow(String name, double our, double their, double goal) {
    System.out.printf("  %-44s %9.3f %9.3f %9.2fx   goal at least %sx: %s%n", name, our, their, their / our,
        Double.toString(goal).replace(".0", ""), verdict(their / our >= goal));
  }

  /** What no server could beat. */
  private static void printFloor(String name, double floor, double their) {
    System.out.printf("  %-44s %9.3f %9.3f %9.2fx%n", name, floor, their, their / floor);
  }

  private static double best(double[] times) {
    return Arrays.stream(times).min().orElseThrow();
  }

  private static double median(double[] times) {
    return Arrays.stream(times).sorted().toArray()[times.length / 2];
  }

  /** The processor time that scanlab has had so far, the kernel's work for it included. */
  private double serverSeconds() throws IOException {
    long nanoseconds = 0;
    try (DirectoryStream<Path> threads = Files.newDirectoryStream(serverThreads)) {
      for (Path each : threads) nanoseconds += Long.parseLong(Files.readString(each.resolve("schedstat")).split(" ")[0]);
    }
    return nanoseconds / 1e9;
  }

  // ---- The short run ----

  /** Comes first, because a test suite's client is seldom warm. */
  private void compareTests() throws IOException {
    double[] our = new double[TESTS], their = new double[TESTS], server = new double[TESTS];
    for (int round = -WARM_UP_TESTS; round < TESTS; round++) {
      TableName name = TableName.valueOf("life_" + (round + WARM_UP_TESTS));
      int at = Math.max(round, 0);
      double before = serverSeconds();
      our[at] = TableLife.milliseconds(scanlab, name);
      server[at] = (serverSeconds() - before) * 1e3;
      their[at] = TableLife.milliseconds(hbase, name);
    }
    printRow("each further test, ms", median(our), median(their), 60);
    printFloor("that test less scanlab's processor time, ms", median(our) - median(server), median(their));
  }

  private void compareFilters() throws IOException {
    for (double spent = 0; spent < WARM_UP_SECONDS;) spent += FILTER.seconds(theirs);
    double[] our = new double[RUNS], their = new double[RUNS], server = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      double before = serverSeconds();
      our[run] = FILTER.seconds(ours);
      server[run] = serverSeconds() - before;
      their[run] = FILTER.seconds(theirs);
    }
    printRow(FILTER.name, best(our), best(their), FILTER.goal);
    System.out.printf("    the server works for %.3f s of that scan%n", best(server));
  }

  private void compareGets() throws IOException {
    int count = Math.max(1, ours.rows / ROWS_PER_GET / RUNS);
    Work gets = new Work("random gets, us each", 3, RUNS, table -> table.getAtRandom(count));
    BenchTable canned = CannedServer.tableFor(scanlab);
    theirs.getAtRandom(2 * RUNS * count); // for the JIT, in HBase and in the client
    double[] our = new double[RUNS], their = new double[RUNS], floor = new double[RUNS];
    double before = serverSeconds(), each = 1e6 / count;
    for (int run = 0; run < RUNS; run++) {
      our[run] = gets.seconds(ours) * each;
      their[run] = gets.seconds(theirs) * each;
      floor[run] = gets.seconds(canned) * each;
    }
    printRow(gets.name, best(our), best(their), gets.goal);
    printFloor("gets of a canned reply, us each", best(floor), best(their));
    System.out.printf("    the server works for %.0f us of a get%n", (serverSeconds() - before) * each / RUNS);
  }

  private void runShort() throws IOException {
    compareTests();
    List<BenchTable> tables = List.of(ours, theirs);
    for (BenchTable table : tables) LOAD.seconds(table);
    for (BenchTable table : tables) table.warmCache();
    compareFilters();
    compareGets();
    for (BenchTable table : tables) table.checkCache();
  }

  // ---- The long run, which also gives scanlab a tenth of the rows ----

  /** Lets the JIT compile this work's code, in the client and in HBase. */
  private void warmUp(Work work) throws IOException {
    for (double spent = 0; spent < WARM_UP_SECONDS;) {
      work.seconds(ourSmall);
      spent += work.seconds(theirSmall);
    }
  }

  private void compare(Work work) throws IOException {
    warmUp(work);
    double[] our = new double[work.runs], their = new double[work.runs], small = new double[2 * work.runs];
    for (int run = 0; run < work.runs; run++) {
      small[2 * run] = work.seconds(ourSmall);
      our[run] = work.seconds(ours);
      small[2 * run + 1] = work.seconds(ourSmall);
      their[run] = work.seconds(theirs);
    }
    printRow(work.name, best(our), best(their), work.goal);
    double few = Arrays.stream(small).average().orElseThrow(), many = Arrays.stream(our).average().orElseThrow();
    scaling.append(String.format("  %-44s %9.3f %9.3f %9.2fx   goal at most %dx: %s%n", work.name, few, many,
        many / few, SCALE_GOAL, verdict(many / few <= SCALE_GOAL)));
  }

  private void runLong() throws IOException {
    compare(LOAD);
    List<BenchTable> tables = List.of(ours, theirs, ourSmall, theirSmall);
    for (BenchTable table : tables) table.warmCache();
    for (Work work : READS) compare(work);
    for (BenchTable table : tables) table.checkCache();
    System.out.printf("%nStock Java client, %d times the rows in scanlab (mean of the runs)%n", SCALE);
    System.out.printf("  %-44s %9d %9d %10s%n%s", "rows", ourSmall.rows, ours.rows, "ratio", scaling);
  }

  private static Connection connect(String address) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.RpcConnectionRegistry");
    conf.set("hbase.client.bootstrap.servers", address);
    return ConnectionFactory.createConnection(conf);
  }

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[1]);
    if (rows < SCALE) throw new IllegalArgumentException("ROWS is at least " + SCALE);
    System.out.printf("%nStock Java client against HBase, %d rows in the cache%n", rows);
    System.out.printf("  %-44s %9s %9s %10s%n", "", "scanlab", "HBase", "speed-up");
    try (Connection scanlab = connect(args[3]); Connection hbase = connect(args[4])) {
      StockBench bench = new StockBench(scanlab, hbase, args[2], rows);
      if (args[0].equals("long")) {
        bench.runLong();
      } else {
        bench.runShort();
      }
    }
  }
}
