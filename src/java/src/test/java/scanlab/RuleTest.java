package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.experimental.ParallelComputer;
import org.junit.experimental.theories.DataPoints;
import org.junit.experimental.theories.Theories;
import org.junit.experimental.theories.Theory;
import org.junit.jupiter.api.Test;
import org.junit.rules.RuleChain;
import org.junit.rules.TestName;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.junit.runners.Suite;
import org.junit.runners.model.Statement;

/** Each test runs the sample class above it under JUnit 4. */
class RuleTest {
  public static class Parallel {
    static final CyclicBarrier TOGETHER = new CyclicBarrier(2);
    @Rule
    public final ScanLabRule hbase = new ScanLabRule("hfile.block.cache.memory.size=1m");

    @org.junit.Test
    public void one() throws Exception {
      writeOwnRow("one");
    }

    @org.junit.Test(timeout = 300_000)
    public void twoOnAnotherThread() throws Exception {
      writeOwnRow("two");
    }

    private void writeOwnRow(String row) throws Exception {
      Table table = Rows.create(hbase.lab(), row);
      TOGETHER.await(2, TimeUnit.MINUTES);
      assertEquals(row, Rows.scan(table, new Scan()));
      assertEquals(1 << 20, hbase.lab().cache().capacity());
    }
  }

  @Test
  void parallelTestsEachGetAnEmptyServer() {
    assertEquals("2 passed", Outcomes.ofJUnit4(Parallel.class, ParallelComputer.methods()).toString());
  }

  public static class Shared {
    @ClassRule
    public static final ScanLabRule HBASE = new ScanLabRule();

    @BeforeClass
    public static void fill() throws IOException {
      Rows.create(HBASE.lab(), "a");
    }

    @org.junit.Test
    public void seesTheTable() throws IOException {
      assertEquals("t", Rows.tables(HBASE.connection()));
    }
  }

  @Test
  void aClassRuleServesItsClassAndNoLonger() {
    assertEquals("1 passed", Outcomes.ofJUnit4(Shared.class).toString());
    assertThrows(IllegalStateException.class, Shared.HBASE::configuration);
  }

  /** Leaves the rule to its subclasses. */
  public abstract static class ShakenBase {
    static final AtomicInteger RUNS = new AtomicInteger();

    @org.junit.Test
    @ScanLabRule.Shaken(runs = 3)
    public void counts() {
      RUNS.incrementAndGet();
    }
  }

  @RunWith(Parameterized.class)
  public abstract static class Twice extends ShakenBase {
    @Parameterized.Parameter
    public String row;

    @Parameterized.Parameters
    public static List<String> rows() {
      return Arrays.asList("a", "b");
    }
  }

  /** Seems to have a server for each test, so only the ClassRule can object. */
  public abstract static class SharingBase {
    private final ScanLabRule unused = new ScanLabRule();
    @Rule
    public final RuleChain rules = RuleChain.emptyRuleChain();

    @org.junit.Test
    @ScanLabRule.Shaken
    public void wouldShare() {}
  }

  public static class SharedAndShaken extends SharingBase {
    @ClassRule
    public static final ScanLabRule HBASE = new ScanLabRule();
  }

  @RunWith(Parameterized.class)
  public static class SharedAndParameterized extends SharedAndShaken {
    @Parameterized.Parameter
    public String row;

    @Parameterized.Parameters
    public static List<String> rows() {
      return Twice.rows();
    }
  }

  public static class Member {
    @org.junit.Test
    @ScanLabRule.Shaken
    public void wouldShare() {}
  }

  @RunWith(Suite.class)
  @Suite.SuiteClasses(Member.class)
  public static class SharedBySuite {
    @ClassRule
    public static final ScanLabRule HBASE = new ScanLabRule();
  }

  @Test
  void aClassRuleRefusesShakingAtAnyDepth() {
    for (Class<?> sample : Arrays.asList(SharedAndShaken.class, SharedAndParameterized.class)) {
      assertEquals(LabForTest.SHARES_A_SERVER, Outcomes.ofJUnit4(sample).failure());
    }
    assertTrue(Outcomes.ofJUnit4(SharedBySuite.class).failure().contains(LabForTest.NEEDS_OWN_SERVER));
  }

  public static class ParameterizedInAChain extends Twice {
    @Rule
    public final RuleChain rules = RuleChain.outerRule(new ScanLabRule());
  }

  @RunWith(Theories.class)
  public static class ShakenTheory {
    @DataPoints
    public static final String[] ROWS = {"a", "b"};
    @Rule
    public final ScanLabRule hbase = new ScanLabRule();

    @Theory
    @ScanLabRule.Shaken(runs = 3)
    public void counts(String row) {
      ShakenBase.RUNS.incrementAndGet();
    }
  }

  @Test
  void everyCaseOfAParameterizedTestOrATheoryMeetsEverySeed() {
    for (Class<?> sample : Arrays.asList(ParameterizedInAChain.class, WrappedInAChain.class, ShakenTheory.class)) {
      ShakenBase.RUNS.set(0);
      assertEquals("[]", Outcomes.ofJUnit4(sample).failures.toString());
      assertEquals(6, ShakenBase.RUNS.get());
    }
  }

  public static class WithoutTheRule {
    @Rule
    public final TestName name = new TestName();

    @org.junit.Test
    @ScanLabRule.Shaken
    public void startsItsOwn() {}
  }

  public abstract static class Contract {
    @org.junit.Test
    @ScanLabRule.Shaken
    public void holds() {}
  }

  public static class ForgetsTheRule extends Contract {}

  public static class ChainOfOthers {
    @Rule
    public final RuleChain rules = RuleChain.outerRule(new TestName());

    @org.junit.Test
    @ScanLabRule.Shaken
    public void startsItsOwn() {}
  }

  public static class OwnRuleAlone {
    @Rule
    public final TestRule own = (base, description) -> base;

    @org.junit.Test
    @ScanLabRule.Shaken
    public void startsItsOwn() {}
  }

  @Test
  void neitherAnAbstractBaseNorAnotherRuleHidesThatTheRuleIsMissing() {
    for (Class<?> sample : Arrays.asList(ForgetsTheRule.class, ChainOfOthers.class, OwnRuleAlone.class)) {
      String failure = Outcomes.ofJUnit4(sample).failure();
      assertTrue(failure.contains("that is a @Rule of " + sample.getName()), failure);
    }
  }

  public static class Wrapper implements TestRule {
    private final ScanLabRule hbase = new ScanLabRule();

    @Override
    public Statement apply(Statement base, Description description) {
      return hbase.apply(base, description);
    }
  }

  /** No object of it can be made without the parameter. */
  @RunWith(Parameterized.class)
  public static class WrappedInAChain extends ShakenBase {
    private final Wrapper wrapper = new Wrapper();
    @Rule
    public final RuleChain rules = RuleChain.outerRule(new TestName()).around(wrapper);

    public WrappedInAChain(String row) {}

    @Parameterized.Parameters
    public static List<String> rows() {
      return Twice.rows();
    }
  }

  public static class InPlaceOfTest extends Parallel {
    @ScanLabRule.Shaken
    public void wouldNeverRun() {}
  }

  @WithScanLab(settings = "a=1")
  public static class SettingsForJUnit5 extends Shared {}

  @Test
  void annotationsThatWouldBeIgnoredAreRefused() {
    assertTrue(Outcomes.ofJUnit4(WithoutTheRule.class).failure().contains("that is a @Rule of"));
    assertTrue(Outcomes.ofJUnit4(InPlaceOfTest.class).failure().contains("goes beside @Test"));
    assertTrue(Outcomes.ofJUnit4(SettingsForJUnit5.class).failure().contains("give the settings to the rule"));
  }

  public static class ShakenForJUnit5 {
    @Rule
    public final ScanLabRule hbase = new ScanLabRule();

    @org.junit.Test
    @Shaken
    public void wouldPassUnshaken() {}
  }

  @Test
  void theOtherJUnitsAnnotationIsRefused() {
    assertTrue(Outcomes.ofJUnit4(ShakenForJUnit5.class).failure().contains("write @ScanLabRule.Shaken"));
  }

  public static class Shaking {
    static final AtomicInteger CORRECT_RUNS = new AtomicInteger();
    @Rule
    public final ScanLabRule hbase = new ScanLabRule();
    private Table table;

    @Before
    public void fill() throws IOException {
      table = Rows.create(hbase.lab(), "a", "b", "c");
    }

    @org.junit.Test
    @ScanLabRule.Shaken(runs = 5)
    public void readsWholeRows() throws IOException {
      assertEquals("a b c", Rows.scan(table, new Scan()));
      CORRECT_RUNS.incrementAndGet();
    }

    @org.junit.Test
    @ScanLabRule.Shaken
    public void takesPiecesForRows() throws IOException {
      assertEquals("a b c", Rows.scan(table, new Scan().setAllowPartialResults(true)));
    }
  }

  @Test
  void shakingFailsOnlyTheBuggyTestAndItsSeedReproducesThat() throws Exception {
    String failure = Outcomes.ofJUnit4(Shaking.class).failure();
    assertTrue(failure.contains("Shaking had done this:\n  "), failure);
    assertEquals(5, Shaking.CORRECT_RUNS.get());

    String seed = failure.replaceAll("(?s).*-Dscanlab.shake.seed=(\\d+).*", "$1");
    assertEquals(failure,
        Outcomes.withProperty(LabForTest.SEED_PROPERTY, seed, () -> Outcomes.ofJUnit4(Shaking.class)).failure());
    assertEquals(6, Shaking.CORRECT_RUNS.get());
  }
}
