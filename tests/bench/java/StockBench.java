import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/**
 * Times the stock client against scanlab and real HBase, and against scanlab with a tenth of the rows.
 *
 * <p>Usage: {@code StockBench ROWS SCANLAB_HOST:PORT HBASE_HOST:PORT}. One JVM with default settings visits the
 * servers by turns, so neither has the warmer client.
 */
public final class StockBench {
  private static final int SCALE = 10, SCALE_GOAL = 12;
  private static final double WARM_UP_SECONDS = 4;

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

  private static final Work LOAD = new Work("load and flush", 3, 2, BenchTable::createAfresh, BenchTable::loadAndFlush);
  private static final List<Work> READS = List.of(
      new Work("full scan", 1.5, 3, table -> table.scan(false)),
      new Work("filter drops every row", 5, 3, table -> table.dropEveryRow(false)),
      new Work("reversed scan", 10, 1, table -> table.scan(true)),
      new Work("random gets", 1.5, 3, BenchTable::getAtRandom));

  private final BenchTable ours, theirs, ourSmall, theirSmall;
  private final StringBuilder scaling = new StringBuilder();

  private StockBench(Connection scanlab, Connection hbase, int rows) {
    ours = new BenchTable(scanlab, "large", rows);
    theirs = new BenchTable(hbase, "large", rows);
    ourSmall = new BenchTable(scanlab, "small", rows / SCALE);
    theirSmall = new BenchTable(hbase, "small", rows / SCALE);
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  /** Lets the JIT compile this work's code, in the client and in HBase. */
  private void warmUp(Work work) throws IOException {
    for (double spent = 0; spent < WARM_UP_SECONDS;) {
      work.seconds(ourSmall);
      spent += work.seconds(theirSmall);
    }
  }

  private static double best(double[] times) {
    return Arrays.stream(times).min().orElseThrow();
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
    double speedUp = best(their) / best(our);
    System.out.printf("  %-24s %9.3f %9.3f %9.2fx   goal at least %sx: %s%n", work.name, best(our), best(their),
        speedUp, Double.toString(work.goal).replace(".0", ""), verdict(speedUp >= work.goal));
    double few = Arrays.stream(small).average().orElseThrow(), many = Arrays.stream(our).average().orElseThrow();
    scaling.append(String.format("  %-24s %9.3f %9.3f %9.2fx   goal at most %dx: %s%n", work.name, few, many,
        many / few, SCALE_GOAL, verdict(many / few <= SCALE_GOAL)));
  }

  private void run(int rows) throws IOException {
    System.out.printf("Stock Java client, %d rows of 5 columns of 20 bytes, warm cache (seconds, best run)%n", rows);
    System.out.printf("  %-24s %9s %9s %10s%n", "", "scanlab", "HBase", "speed-up");
    compare(LOAD);
    List<BenchTable> tables = List.of(ours, theirs, ourSmall, theirSmall);
    for (BenchTable table : tables) table.warmCache();
    for (Work work : READS) compare(work);
    for (BenchTable table : tables) table.checkCache();
    System.out.println("  Both returned exactly the cells that were written.");
    System.out.printf("%nStock Java client, %d times the rows in scanlab (seconds, mean of the runs)%n", SCALE);
    System.out.printf("  %-24s %9d %9d %10s%n%s", "rows", rows / SCALE, rows, "ratio", scaling);
  }

  private static Connection connect(String address) throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.RpcConnectionRegistry");
    conf.set("hbase.client.bootstrap.servers", address);
    return ConnectionFactory.createConnection(conf);
  }

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[0]);
    if (rows < SCALE) throw new IllegalArgumentException("ROWS is at least " + SCALE);
    try (Connection scanlab = connect(args[1]); Connection hbase = connect(args[2])) {
      new StockBench(scanlab, hbase, rows).run(rows);
    }
  }
}
