package scanlab;

import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;

/** What the JUnit 5 extension and the JUnit 4 rule share: one test's ScanLab, wherever it is to run. */
final class LabForTest implements AutoCloseable {
  static final String CLUSTER_PROPERTY = "scanlab.cluster";
  static final String SEED_PROPERTY = "scanlab.shake.seed";
  static final String NEEDS_OWN_SERVER = "a shaken test needs a new server for each run";
  static final String SHARES_A_SERVER = NEEDS_OWN_SERVER + ", but this class shares one among its tests";

  /** Tests that run in parallel take turns at a real cluster, because they use the same table names. */
  private static final Lock CLUSTER_TURN = new ReentrantLock();

  final ScanLab lab;
  private final boolean hasTurn;
  private final boolean recorded;
  private Long seed;
  private boolean trial;
  /** The first, as the test threw it. */
  private Throwable failure;

  /** The thread that makes it must close it. A {@code shared} one is not told when a test fails. */
  LabForTest(Class<?> testClass, boolean shared, String... settings) throws IOException {
    Configuration conf = Settings.parse(settings);
    if (testClass != null) {
      conf.setClassLoader(testClass.getClassLoader());
    }
    String cluster = System.getProperty(CLUSTER_PROPERTY, "");
    hasTurn = !cluster.isEmpty();
    if (hasTurn) {
      requireClientSettings(settings);
      lab = ScanLab.connect(cluster, conf);
      CLUSTER_TURN.lock();
    } else {
      lab = ScanLab.start(conf);
    }
    if (shared && !hasTurn) {
      SharedServers.started(lab);
    }
    recorded = !shared && !hasTurn && SavedScenario.record(lab);
  }

  private static void requireClientSettings(String... settings) {
    for (String setting : settings) {
      if (!setting.trim().startsWith("hbase.client.")) {
        throw new NotOnClusterException("a test cannot give its servers the setting " + setting);
      }
    }
  }

  /** The seeds of a shaken test's runs. A real cluster skips every run, so one is enough there. */
  static LongStream seeds(long first, int runs) {
    if (runs < 1 || first < 0 || first > Long.MAX_VALUE - (runs - 1)) {
      throw new IllegalArgumentException("@Shaken needs at least one run, and seeds from 0 to "
          + Long.MAX_VALUE + ", not runs = " + runs + " and seed = " + first);
    }
    String only = System.getProperty(SEED_PROPERTY, "");
    if (only.isEmpty()) {
      boolean onCluster = !System.getProperty(CLUSTER_PROPERTY, "").isEmpty();
      return LongStream.rangeClosed(first, onCluster ? first : first + (runs - 1));
    }
    try {
      return LongStream.of(Long.parseLong(only));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(SEED_PROPERTY + " must be a whole number, not \"" + only + "\"", e);
    }
  }

  void shake(long newSeed) throws IOException {
    lab.shake(newSeed);
    seed = newSeed;
  }

  /** As one of {@link ShakenTrials}. */
  void shake(List<JsonElement> disturbances) throws IOException {
    new Step("shake").withItems("only", disturbances).run(lab);
    trial = true;
  }

  boolean isShaken() {
    return seed != null || trial;
  }

  boolean isTrial() {
    return trial;
  }

  Throwable failure() {
    return failure;
  }

  /** Saves what the test did, and adds the commands for that file to what it reports. */
  void save(String test, Throwable reported) {
    if (recorded && !trial) {
      SavedScenario.of(lab).report(repeatsOneSeed() ? test + ".seed" + seed : test, reported);
    }
  }

  private boolean repeatsOneSeed() {
    return seed != null && !System.getProperty(SEED_PROPERTY, "").isEmpty();
  }

  /** After a seed's run has failed. Null if there are to be none. */
  ShakenTrials trials(String test) {
    if (!recorded || seed == null || failure == null || repeatsOneSeed()) {
      return null;
    }
    try {
      return new ShakenTrials(test, failure,
          Step.list(new Step("shake").with("list", true).run(lab), "disturbances", each -> each));
    } catch (IOException | IllegalStateException closedByTheTest) {
      return null;
    }
  }

  /** The control that a real cluster lacked, if that is why the test ended; otherwise null. */
  static NotOnClusterException reasonToSkip(Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (cause instanceof NotOnClusterException) {
        return (NotOnClusterException) cause;
      }
    }
    return null;
  }

  /** The failure, with the seed and the events in front if the test was shaken. */
  Throwable report(Throwable thrown) {
    failure = failure == null ? thrown : failure;
    if (seed == null) {
      return thrown;
    }
    StringBuilder text = new StringBuilder("shaken with seed " + seed + ": " + thrown);
    text.append("\nRepeat this run alone with -D" + SEED_PROPERTY + "=" + seed + ". ");
    try {
      List<String> events = lab.shakeEvents();
      text.append(events.isEmpty() ? "Shaking had done nothing yet." : "Shaking had done this:");
      events.forEach(event -> text.append("\n  ").append(event));
    } catch (IOException | IllegalStateException e) {
      text.append("The events are lost: ").append(e.getMessage());
    }
    return new AssertionError(text.toString(), thrown);
  }

  @Override
  public void close() throws IOException {
    try {
      SharedServers.stopping(lab);
      lab.close();
    } finally {
      if (hasTurn) {
        CLUSTER_TURN.unlock();
      }
    }
  }
}
