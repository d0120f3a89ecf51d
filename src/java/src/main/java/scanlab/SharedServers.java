package scanlab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The servers that never hear of a test's failure: the stand-in's, and a ClassRule's. They are recorded only if a
 * listener will tell. It is public for scanlab-minicluster, and is no part of the API.
 */
public final class SharedServers {
  private static final List<ScanLab> RUNNING = new CopyOnWriteArrayList<>();
  /** A test's After method may stop its server before the failure is known. Null between tests. */
  private static final ThreadLocal<List<SavedScenario>> STOPPED = new ThreadLocal<>();
  private static volatile boolean listening;

  private SharedServers() {}

  public static void listen() {
    listening = true;
  }

  public static void started(ScanLab lab) throws IOException {
    try {
      if (listening && SavedScenario.record(lab)) {
        RUNNING.add(lab);
      }
    } catch (IllegalStateException restartedWithTables) {
      RUNNING.add(lab); // so that a failure says that it has no recording
    }
  }

  public static void stopping(ScanLab lab) {
    if (RUNNING.remove(lab) && STOPPED.get() != null) {
      STOPPED.get().clear();
      STOPPED.get().add(SavedScenario.of(lab));
    }
  }

  public static void testStarted() {
    STOPPED.set(new ArrayList<>());
  }

  public static void testFailed(String test, Throwable failure) {
    List<SavedScenario> scenarios = new ArrayList<>(STOPPED.get() == null ? new ArrayList<>() : STOPPED.get());
    RUNNING.forEach(lab -> scenarios.add(SavedScenario.of(lab)));
    for (int i = 0; i < scenarios.size(); i++) {
      scenarios.get(i).report(i == 0 ? test : test + ".server" + (i + 1), failure);
    }
  }

  public static void testEnded() {
    STOPPED.remove();
  }
}
