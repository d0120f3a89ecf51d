import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import scanlab.ScanLab;

/**
 * StartupBench ROUNDS MINICLUSTER_CLASS_PATH, run in a scratch directory. Times {@link FirstScan} from the
 * launch of its JVM, once with the minicluster, and prints that beside the medians of scanlab's rounds.
 */
final class StartupBench {
  /** What the minicluster needs on JDK 17. */
  private static final List<String> OPENED_PACKAGES =
      Arrays.asList("java.lang", "java.lang.reflect", "java.nio", "java.util", "sun.nio.ch", "jdk.internal.misc");

  private static final int GOAL = 15;

  private final String title;
  private final List<String> jvmFlags;
  private final List<Double> seconds = new ArrayList<>();
  private final List<Double> megabytes = new ArrayList<>();

  private StartupBench(String title, List<String> jvmFlags) {
    this.title = title;
    this.jvmFlags = jvmFlags;
  }

  public static void main(String[] args) throws Exception {
    LogManager.getRootLogger().setLevel(Level.OFF);
    int rounds = Integer.parseInt(args[0]);
    String classPath = System.getProperty("java.class.path");
    List<String> miniclusterFlags = new ArrayList<>(Arrays.asList("-cp", args[1]));
    OPENED_PACKAGES.forEach(name -> miniclusterFlags.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    StartupBench minicluster = new StartupBench("HBase's default minicluster", miniclusterFlags);
    StartupBench inside = new StartupBench("scanlab in the JVM", Arrays.asList("-cp", classPath));
    StartupBench outside = new StartupBench("the client alone, scanlab elsewhere", inside.jvmFlags);
    minicluster.measure("minicluster");
    for (int round = 0; round < rounds; round++) {
      inside.measure("scanlab");
      try (ScanLab lab = ScanLab.start()) {
        outside.measure(lab.configuration().get("hbase.zookeeper.property.clientPort"));
      }
    }

    double ours = median(inside.seconds), theirs = median(minicluster.seconds), floor = median(outside.seconds);
    System.out.printf("%nA new JVM against HBase's minicluster%n  %-28s %9.2f %9.2f %9.2fx   goal at least %dx: %s%n",
        "JVM start to first scan, s", ours, theirs, theirs / ours, GOAL, theirs / ours >= GOAL ? "met" : "MISSED");
    System.out.printf("  %-28s %9.2f %9.2f %9.2fx%n", "the client alone, s", floor, theirs, theirs / floor);
    System.out.printf("    resident: %.0f MB with scanlab, %.0f MB alone, %.0f MB with the minicluster%n",
        median(inside.megabytes), median(outside.megabytes), median(minicluster.megabytes));
  }

  private void measure(String server) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmFlags);
    command.addAll(Arrays.asList("-Djava.io.tmpdir=" + new File("").getAbsolutePath(), "FirstScan", server));
    long started = System.nanoTime();
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    StringBuilder output = new StringBuilder();
    boolean scanned = false;
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(jvm.getInputStream(), StandardCharsets.UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        output.append(line).append('\n');
        if (line.startsWith(FirstScan.DONE)) {
          seconds.add((System.nanoTime() - started) / 1e9);
          megabytes.add(Long.parseLong(line.substring(FirstScan.DONE.length())) * 1024 / 1e6);
          scanned = true;
        }
      }
    }
    if (jvm.waitFor() != 0 || !scanned) {
      throw new IOException(title + " failed:\n" + output);
    }
  }

  private static double median(List<Double> values) {
    Collections.sort(values);
    return values.get(values.size() / 2);
  }
}
