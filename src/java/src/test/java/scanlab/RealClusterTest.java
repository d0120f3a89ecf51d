package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.junit.Rule;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Another ScanLab stands in for the cluster, so that these tests can look at it from outside. */
@WithScanLab
class RealClusterTest {
  private ScanLab cluster;
  private String address;

  @BeforeEach
  void startCluster(ScanLab lab) throws IOException {
    cluster = lab;
    address = "127.0.0.1:" + lab.configuration().get("hbase.zookeeper.property.clientPort");
    cluster.createTable(TableName.valueOf("theirs"), "f");
  }

  private Outcomes onCluster(Callable<Outcomes> run) throws Exception {
    return Outcomes.withProperty(LabForTest.CLUSTER_PROPERTY, address, run);
  }

  @Test
  void closingDropsWhatTheTestCreatedAndNothingElse() throws Exception {
    try (ScanLab lab = ScanLab.connect(address + ":/hbase", HBaseConfiguration.create());
        AsyncConnection own = ConnectionFactory.createAsyncConnection(lab.configuration()).get()) {
      Rows.create(lab, "a");
      AsyncAdmin admin = own.getAdmin();
      admin.createNamespace(NamespaceDescriptor.create("space").build()).get();
      TableName inSpace = TableName.valueOf("space:t");
      admin.createTable(TableDescriptorBuilder.newBuilder(inSpace)
          .setColumnFamily(ColumnFamilyDescriptorBuilder.of("f")).build()).get();
      admin.disableTable(inSpace).get();
      assertThrows(TableExistsException.class, () -> lab.createTable(TableName.valueOf("theirs"), "f"));
      cluster.createTable(TableName.valueOf("meanwhile"), "f");
    }
    assertEquals("meanwhile theirs", Rows.tables(cluster.connection()));
    assertEquals("[default, hbase]", Arrays.toString(cluster.connection().getAdmin().listNamespaces()));
  }

  @WithScanLab(settings = "hbase.client.pause=1")
  @Execution(ExecutionMode.CONCURRENT)
  static class Portable {
    @RepeatedTest(3)
    void usesTheSameTableName(ScanLab lab) throws IOException {
      Table table = Rows.create(lab, "a");
      assertEquals("t theirs", Rows.tables(lab.connection()));
      lab.flush(Rows.TABLE);
      assertEquals("a", Rows.scan(table, new Scan()));
      assertEquals(1, lab.clearBlockCache(Rows.TABLE));
    }
  }

  @Test
  void parallelTestsTakeTurns() throws Exception {
    assertEquals("3 passed", onCluster(() -> Outcomes.ofJUnit5(Portable.class)).toString());
  }

  @WithScanLab
  static class NeedsControls {
    @Test
    void clock(ScanLab lab) throws IOException {
      Rows.create(lab);
      lab.now();
    }

    @Test
    void faultInsideAnAssertion(ScanLab lab) {
      assertThrows(IOException.class, () -> lab.armFault(Rows.TABLE, Fault.REPLY_LOST));
    }

    @Test
    @WithScanLab(settings = "hfile.block.cache.memory.size=1m")
    void serverSetting(ScanLab lab) {}

    @Shaken
    void shaken() {}
  }

  public static class NeedsControls4 {
    @Rule
    public final ScanLabRule hbase = new ScanLabRule();

    @org.junit.Test
    public void counters() throws IOException {
      hbase.lab().counters();
    }

    @org.junit.Test
    @ScanLabRule.Shaken
    public void shaken() {}

    @org.junit.Test
    public void nothingSpecial() throws IOException {
      assertEquals("theirs", Rows.tables(hbase.connection()));
    }
  }

  @Test
  void aControlThatItLacksSkipsTheTestAndSaysWhy() throws Exception {
    Outcomes five = onCluster(() -> Outcomes.ofJUnit5(NeedsControls.class));
    Outcomes four = onCluster(() -> Outcomes.ofJUnit4(NeedsControls4.class));
    assertEquals("0 passed, 4 skipped", five.toString());
    assertEquals("1 passed, 2 skipped", four.toString());
    String reasons = five.reasonsToSkip + " " + four.reasonsToSkip;
    for (String word : Arrays.asList("clock", "fail", "hfile.block.cache.memory.size", "shaken", "counters")) {
      assertTrue(reasons.contains(word), reasons);
    }
    assertEquals("theirs", Rows.tables(cluster.connection()));
  }

  @Test
  void aBadAddressIsRefused() {
    for (String bad : Arrays.asList("", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:70000", "127.0.0.1:1:hbase", ":1")) {
      String message =
          assertThrows(IllegalArgumentException.class, () -> ScanLab.connect(bad, new Configuration())).getMessage();
      assertTrue(message.contains("\"" + bad + "\""), message);
    }
  }
}
