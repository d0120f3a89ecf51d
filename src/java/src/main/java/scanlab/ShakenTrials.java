package scanlab;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;

/**
 * Finds which of a seed's disturbances break the test's own code, by running the test again with only some of them.
 * It bisects for the shortest beginning that fails, so that the last one is needed, and then tries ever longer ends of
 * that. Each trial that fails as the seed did replaces the saved scenario.
 */
final class ShakenTrials {
  private static final long MOST_SECONDS = 60;

  private final String test;
  private final Class<?> failure;
  private final List<JsonElement> disturbances;
  private final long began = System.nanoTime();
  /** The lengths of the longest beginning that passes, of the shortest that fails, and of the next end to try. */
  private int passes = -1;
  private int fails;
  private int ending = 1;
  private List<JsonElement> underWay;

  ShakenTrials(String test, Throwable failure, List<JsonElement> disturbances) {
    this.test = test;
    this.failure = failure.getClass();
    this.disturbances = disturbances;
    fails = disturbances.size();
  }

  /** The next trial's disturbances. Null after the last, or if the one before has not ended. */
  synchronized List<JsonElement> next() {
    if (underWay != null || TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began) >= MOST_SECONDS) {
      return null;
    }
    if (passes + 1 < fails) {
      underWay = disturbances.subList(0, passes < 0 ? 0 : (passes + fails) / 2);
    } else if (ending < fails) {
      underWay = disturbances.subList(fails - ending, fails);
    }
    return underWay;
  }

  /** {@code thrown} is null if the trial passed. */
  synchronized void ended(ScanLab lab, Throwable thrown) {
    boolean alike = thrown != null && thrown.getClass() == failure;
    if (alike) {
      SavedScenario.of(lab).write(test);
    }
    if (passes + 1 >= fails) {
      ending = alike ? fails : 2 * ending;
    } else if (alike) {
      fails = underWay.size();
    } else {
      passes = underWay.size();
    }
    if (fails == 0) {
      System.err.println("scanlab: " + test + " fails without shaking too, and its scenario is now that run's.");
    }
    underWay = null;
  }
}
