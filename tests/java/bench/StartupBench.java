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
 * launch of its JVM, with each kind of server in turn, and prints the medians.
 */
final class StartupBench {
  /** What the minicluster needs on JDK 17. */
  private static final List<String> OPENED_PACKAGES =
      Arrays.asList("java.lang", "java.lang.reflect", "java.nio", "java.util", "sun.nio.ch", "jdk.internal.misc");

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
    for (int round = 0; round < rounds; round++) {
      minicluster.measure("minicluster");
      inside.measure("scanlab");
      try (ScanLab lab = ScanLab.start()) {
        outside.measure(lab.configuration().get("hbase.zookeeper.property.clientPort"));
      }
    }

    System.out.printf("%nFrom a JVM's start to its first scan's result, median of %d%n", rounds);
    for (StartupBench side : Arrays.asList(minicluster, inside, outside)) {
      System.out.printf("  %-38s %6.2f s %6.0f MB resident%n", side.title, median(side.seconds),
          median(side.megabytes));
    }
    System.out.printf("  scanlab is %.1f times as fast (goal: 4), and its server adds %.1f MB (goal: under 20)%n",
        median(minicluster.seconds) / median(inside.seconds), median(inside.megabytes) - median(outside.megabytes));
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
