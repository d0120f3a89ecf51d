package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Scan;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.runner.JUnitCore;

/** What a test that fails leaves behind, and that no other leaves anything. */
class SavedScenarioTest {
  @TempDir
  Path temporary;

  private Path folder() {
    return temporary.resolve("it's here");
  }

  private <T> T saving(Callable<T> work) throws Exception {
    return Outcomes.withProperty(SavedScenario.FOLDER_PROPERTY, folder().toString(), work);
  }

  private String saved() throws IOException {
    try (Stream<Path> files = Files.list(folder())) {
      return files.map(file -> file.getFileName().toString().replaceAll("scanlab.SavedScenarioTest_|-\\w+\\.jsonl", ""))
          .sorted().collect(Collectors.joining(" "));
    }
  }

  private String onlyText() throws IOException {
    try (Stream<Path> files = Files.list(folder())) {
      return new String(Files.readAllBytes(files.findAny().get()), StandardCharsets.UTF_8);
    }
  }

  private static int replay(Throwable failure) throws Exception {
    String command = failure.getSuppressed()[0].getMessage().replaceAll("(?s).*To replay it: ([^\n]*).*", "$1");
    return new ProcessBuilder("sh", "-c", command + " >/dev/null").start().waitFor();
  }

  @WithScanLab(settings = {"fs.s3a.secret.key=hunter2", "hbase.client.scanner.caching=2"})
  static class Plain {
    @ParameterizedTest
    @ValueSource(strings = {"a b", "wrong", "skip"})
    void reads(String expected, ScanLab lab) throws IOException {
      Assumptions.assumeFalse(expected.equals("skip"));
      assertEquals(expected, Rows.scan(Rows.create(lab, "a", "b"), new Scan()));
    }
  }

  @Test
  void onlyAFailureLeavesAScenarioWhichReplaysAndHoldsNoSecret() throws Exception {
    Outcomes outcomes = saving(() -> Outcomes.ofJUnit5(Plain.class));
    assertTrue(outcomes.failure().startsWith("expected: <wrong>"));
    assertEquals("Plain.reads.2", saved());
    assertTrue(onlyText().contains("scanner.caching") && onlyText().contains("scan_call"));
    assertFalse(onlyText().contains("hunter2"));
    assertEquals(0, replay(outcomes.failures.get(0)));
  }

  @Test
  void theFailureStaysIfNothingCanOrMayBeSaved() throws Exception {
    Files.createFile(folder());
    Throwable failure = saving(() -> Outcomes.ofJUnit5(Plain.class)).failures.get(0);
    assertTrue(failure.getSuppressed()[0].getMessage().startsWith("scanlab could not save"));
    Outcomes off = Outcomes.withProperty(SavedScenario.FOLDER_PROPERTY, "off", () -> Outcomes.ofJUnit5(Plain.class));
    assertEquals(0, off.failures.get(0).getSuppressed().length);
  }

  public static class ShakenRule {
    @Rule
    public final ScanLabRule hbase = new ScanLabRule();

    @org.junit.Test
    @ScanLabRule.Shaken
    public void takesPiecesForRows() throws IOException {
      assertEquals("a b c", Rows.scan(Rows.create(hbase.lab(), "a", "b", "c"), new Scan().setAllowPartialResults(true)));
    }
  }

  @Test
  void aShakenRuleLeavesTheOneDisturbanceThatBreaksIt() throws Exception {
    Outcomes outcomes = saving(() -> Outcomes.ofJUnit4(ShakenRule.class));
    assertEquals("ShakenRule.takesPiecesForRows", saved());
    assertTrue(onlyText().matches("(?s).*\"only\":\\[\\{[^}]*\"column\"[^}]*}].*"), onlyText());
    assertEquals(1, replay(outcomes.failures.get(0)));
  }

  static class BrokenAnyway {
    @Shaken
    void fails(ScanLab lab) throws IOException {
      assertEquals("", Rows.scan(Rows.create(lab, "a", "b", "c"), new Scan()));
    }
  }

  @Test
  void shakingIsNotBlamedForWhatFailsWithoutIt() throws Exception {
    Outcomes outcomes = saving(() -> Outcomes.ofJUnit5(BrokenAnyway.class));
    assertTrue(outcomes.toString().startsWith("0 passed, 1 skipped, failed"), outcomes.toString());
    assertEquals(0, replay(outcomes.failures.get(0)));
  }

  public static class SharedRule {
    @ClassRule
    public static final ScanLabRule HBASE = new ScanLabRule();

    @org.junit.Test
    public void fails() throws IOException {
      assertEquals("", Rows.scan(Rows.create(HBASE.lab(), "a"), new Scan()));
    }

    @org.junit.Test
    public void passes() {}
  }

  @Test
  void theListenerSavesForAClassRule() throws Exception {
    JUnitCore junit = new JUnitCore();
    junit.addListener(new ScanLabListener());
    assertEquals(0, replay(saving(() -> junit.run(SharedRule.class)).getFailures().get(0).getException()));
    assertEquals("SharedRule.fails", saved());
  }

  static class OnTheStandIn {
    private final HBaseTestingUtility util = new HBaseTestingUtility();

    @Test
    void fails() throws Exception {
      util.startMiniCluster();
      byte[] family = {'f'};
      util.loadNumericRows(util.createTable(TableName.valueOf("t"), family), family, 0, 9);
      assertEquals(0, util.countRows(TableName.valueOf("t")));
    }

    @AfterEach
    void stop() throws IOException {
      util.shutdownMiniCluster();
    }
  }

  @Test
  void theStandInSavesAClusterThatHasBeenShutDown() throws Exception {
    Outcomes outcomes = saving(() -> Outcomes.ofJUnit5(OnTheStandIn.class));
    assertEquals("OnTheStandIn.fails", saved());
    assertEquals(0, replay(outcomes.failures.get(0)));
  }
}
