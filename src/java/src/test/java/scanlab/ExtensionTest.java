package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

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
    assertEquals(LabForTest.SHARES_A_SERVER, Outcomes.ofJUnit5(SharedAndShaken.class).failure());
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

  @WithScanLab(settings = {"a=base", "b=base", "c=base", "d=base", "e=base"})
  abstract static class Base {}

  @WithScanLab(settings = {"b=interface", "c=interface"})
  interface Contract {}

  @Retention(RetentionPolicy.RUNTIME)
  @WithScanLab(settings = {"c=composed", "d=composed"})
  @interface Composed {}

  @Composed
  @WithScanLab(settings = "d=own")
  static class Derived extends Base implements Contract {
    static String values(Configuration conf) {
      return String.join(" ", conf.get("a"), conf.get("b"), conf.get("c"), conf.get("d"), conf.get("e"));
    }

    @Shaken(runs = 1)
    @WithScanLab(settings = "e=method")
    void hasThemAll(Configuration conf) {
      assertEquals("base interface composed own method", values(conf));
    }

    @TestFactory
    @Composed
    DynamicTest soDoesADynamicTest(Configuration conf) {
      return DynamicTest.dynamicTest("it", () -> assertEquals("base interface composed composed base", values(conf)));
    }
  }

  @Test
  void inheritedAndComposedSettingsAddUpAndTheClosestWins() {
    assertEquals("2 passed", Outcomes.ofJUnit5(Derived.class).toString());
  }

  static class LateWithoutParameter extends Shared {
    @Test
    @WithScanLab(settings = "a=1")
    void usesAField() {}
  }

  @WithScanLab
  static class SettingsOnBeforeEach {
    @BeforeEach
    @WithScanLab(settings = "a=1")
    void keep(ScanLab lab) {}

    @Test
    void neverRuns() {}
  }

  static class SettingsWithoutServer {
    @Test
    @WithScanLab(settings = "a=1")
    void startsItsOwn() {}
  }

  @Test
  void settingsThatWouldBeIgnoredAreRefused() {
    assertTrue(Outcomes.ofJUnit5(LateWithoutParameter.class).failure().contains("too late"));
    assertTrue(Outcomes.ofJUnit5(SettingsOnBeforeEach.class).failure().contains("not on keep()"));
    assertTrue(Outcomes.ofJUnit5(SettingsWithoutServer.class).failure().contains("reached no server"));
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Mine {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface NonNull {}

  static class MyResolver implements ParameterResolver {
    static final Configuration MINE = new Configuration(false);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.isAnnotated(Mine.class) || !context.getTestMethod().isPresent();
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return MINE;
    }
  }

  @WithScanLab
  @ExtendWith(MyResolver.class)
  static class OtherResolvers {
    OtherResolvers(Configuration conf) {
      assertSame(MyResolver.MINE, conf);
    }

    static Stream<Configuration> configurations() {
      return Stream.of(MyResolver.MINE);
    }

    @ParameterizedTest
    @MethodSource("configurations")
    void takesEach(Configuration argument, ScanLab lab, @Mine Configuration mine, @NonNull Configuration ours) {
      assertSame(MyResolver.MINE, argument);
      assertSame(MyResolver.MINE, mine);
      assertSame(lab.configuration(), ours);
    }
  }

  @Test
  void otherResolversKeepTheirParameters() {
    assertEquals("1 passed", Outcomes.ofJUnit5(OtherResolvers.class).toString());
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
      events = events.isEmpty() && !rows.equals("a b c") ? lab.shakeEvents() : events;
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
    void wouldPassUnshaken() {}
  }

  @Test
  void theOtherJUnitsAnnotationIsRefused() {
    assertTrue(Outcomes.ofJUnit5(ShakenForJUnit4.class).failure().contains("write @scanlab.Shaken"));
  }

  static class ShakenAndMore {
    @Shaken(runs = 1)
    @RepeatedTest(1)
    void repeated(ScanLab lab) {}

    @Shaken(runs = 1)
    @ParameterizedTest
    @ValueSource(ints = 1)
    void parameterized() {}

    @Shaken(runs = 1)
    @TestFactory
    Stream<DynamicTest> dynamic(ScanLab lab) {
      return Stream.empty();
    }
  }

  @Test
  void casesThatWouldGoUnshakenAreRefused() {
    Outcomes outcomes = Outcomes.ofJUnit5(ShakenAndMore.class);
    assertEquals(3, outcomes.failures.stream().filter(failure -> failure.getMessage().contains("cannot shake")).count(),
        outcomes.toString());
  }

  static class ShakenWithoutServer {
    @Shaken
    void startsItsOwn() {}
  }

  @Test
  void aShakenTestMustTakeItsServer() {
    assertTrue(Outcomes.ofJUnit5(ShakenWithoutServer.class).failure().contains("nothing was shaken"));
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
