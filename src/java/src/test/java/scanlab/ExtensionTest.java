package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each test runs the sample class above it under JUnit 5. */
class ExtensionTest {
  @WithScanLab
  @Execution(ExecutionMode.CONCURRENT)
  static class Parallel {
    static final CyclicBarrier TOGETHER = new CyclicBarrier(2);
    static final List<ScanLab> LABS = new CopyOnWriteArrayList<>();
    private ScanLab lab;

    @BeforeEach
    void keep(ScanLab given) {
      lab = given;
      LABS.add(lab);
    }

    @RepeatedTest(2)
    void writesItsOwnRow(Connection connection, Configuration conf, RepetitionInfo repetition) throws Exception {
      assertSame(lab.connection(), connection);
      assertSame(lab.configuration(), conf);
      String row = "row" + repetition.getCurrentRepetition();
      Table table = Rows.create(lab, row);
      TOGETHER.await(2, TimeUnit.MINUTES);
      assertEquals(row, Rows.scan(table, new Scan()));
    }

    @AfterEach
    void isStillOpen(Connection connection) throws IOException {
      assertEquals("t", Rows.tables(connection));
    }
  }

  @Test
  void parallelTestsEachGetAnEmptyServerThatIsThenClosed() {
    assertEquals("2 passed", Outcomes.ofJUnit5(Parallel.class).toString());
    Parallel.LABS.forEach(lab -> assertThrows(IllegalStateException.class, lab::counters));
  }

  @WithScanLab
  static class Shared {
    @BeforeAll
    static void fill(ScanLab lab) throws IOException {
      Rows.create(lab, "a");
    }

    @RepeatedTest(2)
    void seesTheTable(Connection connection) throws IOException {
      assertEquals("t", Rows.tables(connection));
    }
  }

  @Test
  void aClassSharesTheServerThatBeforeAllTakes() {
    assertEquals("2 passed", Outcomes.ofJUnit5(Shared.class).toString());
  }

  static class SharedWithLateSettings extends Shared {
    @Test
    @WithScanLab(settings = "hfile.block.cache.memory.size=1m")
    void wantsASmallCache(ScanLab lab) {}
  }

  static class SharedAndShaken extends Shared {
    @Shaken
    void wantsNewServers(ScanLab lab) {}
  }

  @Test
  void aSharedServerRefusesNewSettingsAndShaking() {
    assertTrue(Outcomes.ofJUnit5(SharedWithLateSettings.class).failure().contains("too late"));
    assertEquals(LabForTest.NEEDS_OWN_SERVER, Outcomes.ofJUnit5(SharedAndShaken.class).failure());
  }

  @WithScanLab(settings = {"hfile.block.cache.memory.size=1m", "hbase.client.scanner.caching=7"})
  static class Layered {
    @Nested
    class Inner {
      @Test
      @WithScanLab(settings = "hfile.block.cache.memory.size=2m")
      void getsBoth(ScanLab lab) throws IOException {
        assertEquals(2 << 20, lab.cache().capacity());
        assertEquals("7", lab.configuration().get("hbase.client.scanner.caching"));
      }
    }
  }

  @Test
  void innerSettingsAddToOuterOnes() {
    assertEquals("1 passed", Outcomes.ofJUnit5(Layered.class).toString());
  }

  @WithScanLab
  static class InConstructor {
    InConstructor(ScanLab lab) {}

    @Test
    void neverRuns() {}
  }

  @Test
  void aConstructorIsRefused() {
    assertTrue(Outcomes.ofJUnit5(InConstructor.class).failure().contains("@BeforeEach"));
  }

  static class Correct {
    static final List<List<String>> EVENTS = new CopyOnWriteArrayList<>();

    @Shaken(runs = 10)
    @Execution(ExecutionMode.CONCURRENT)
    void readsWholeRows(ScanLab lab) throws IOException {
      assertEquals("a b c", Rows.scan(Rows.create(lab, "a", "b", "c"), new Scan()));
      EVENTS.add(lab.shakeEvents());
    }
  }

  @Test
  void correctCodePassesEveryShakenRun() {
    assertEquals("10 passed", Outcomes.ofJUnit5(Correct.class).toString());
    assertTrue(Correct.EVENTS.stream().distinct().count() > 1, Correct.EVENTS.toString());
  }

  static class Buggy {
    static volatile List<String> events = Collections.emptyList();

    @Shaken(seed = 100)
    void takesPiecesForRows(ScanLab lab) throws IOException {
      String rows = Rows.scan(Rows.create(lab, "a", "b", "c"), new Scan().setAllowPartialResults(true));
      events = lab.shakeEvents();
      assertEquals("a b c", rows);
    }
  }

  @Test
  void aShakenFailureEndsTheRunsAndItsSeedReproducesIt() throws Exception {
    String failure = Outcomes.ofJUnit5(Buggy.class).failure();
    assertTrue(failure.matches("(?s)shaken with seed 1[01]\\d: .*expected: <a b c>.*"), failure);
    assertTrue(failure.endsWith(":\n  " + String.join("\n  ", Buggy.events)), failure);

    String seed = failure.replaceAll("(?s).*-Dscanlab.shake.seed=(\\d+).*", "$1");
    Outcomes again = Outcomes.withProperty(LabForTest.SEED_PROPERTY, seed, () -> Outcomes.ofJUnit5(Buggy.class));
    assertEquals(failure, again.failure());
    assertTrue(again.toString().startsWith("0 passed"));
  }

  static class FailsAfterwards {
    @Shaken(runs = 1, seed = 5)
    void passes() {}

    @AfterEach
    void fails() throws IOException {
      throw new IOException("late");
    }
  }

  @Test
  void aFailureAfterTheTestNamesTheSeedToo() {
    String failure = Outcomes.ofJUnit5(FailsAfterwards.class).failure();
    assertTrue(failure.startsWith("shaken with seed 5: java.io.IOException"), failure);
  }

  @WithScanLab
  static class ShakenForJUnit4 {
    @Test
    @ScanLabRule.Shaken
    void wouldPassUnshaken(ScanLab lab) {}
  }

  @Test
  void theOtherJUnitsAnnotationIsRefused() {
    assertTrue(Outcomes.ofJUnit5(ShakenForJUnit4.class).failure().contains("write @scanlab.Shaken"));
  }

  static class NoRuns {
    @Shaken(runs = 0)
    void neverRuns() {}
  }

  @Test
  void badSeedsAndRunsAreRefused() throws Exception {
    assertTrue(Outcomes.ofJUnit5(NoRuns.class).failure().contains("runs = 0"));
    assertTrue(Outcomes.withProperty(LabForTest.SEED_PROPERTY, "seven", () -> Outcomes.ofJUnit5(Buggy.class))
        .failure().contains("\"seven\""));
  }
}
