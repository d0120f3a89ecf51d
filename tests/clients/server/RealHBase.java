import java.io.File;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;

/** ZooKeeper, a master and a region server in this JVM. Apart from where they live, all settings are defaults. */
public final class RealHBase {
  private static final List<String> ON_LOOPBACK = List.of(
      "hbase.master.ipc.address=127.0.0.1", "hbase.master.hostname=localhost",
      "hbase.master.port=0", "hbase.master.info.port=-1",
      "hbase.regionserver.ipc.address=127.0.0.1", "hbase.unsafe.regionserver.hostname=localhost",
      "hbase.regionserver.port=0", "hbase.regionserver.info.port=-1");
  private static final List<String> ON_LOCAL_FILES = List.of(
      "hbase.wal.provider=filesystem", "hbase.unsafe.stream.capability.enforce=false");

  private RealHBase() {}

  private static void apply(Configuration conf, List<String> settings) {
    for (String setting : settings) {
      String[] pair = setting.replaceFirst("^-D", "").split("=", 2);
      conf.set(pair[0], pair[1]);
    }
  }

  private static void serve(File directory, List<String> settings) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.rootdir", new File(directory, "root").toURI().toString());
    conf.set("hbase.tmp.dir", directory.getPath());
    apply(conf, ON_LOOPBACK);
    apply(conf, ON_LOCAL_FILES);
    apply(conf, settings);
    int zooKeeperPort = new MiniZooKeeperCluster(conf).startup(new File(directory, "zk"));
    conf.setInt("hbase.zookeeper.property.clientPort", zooKeeperPort);
    LocalHBaseCluster cluster = new LocalHBaseCluster(conf, 1);
    cluster.startup();
    while (cluster.getActiveMaster() == null || !cluster.getActiveMaster().isInitialized()) {
      if (cluster.getLiveMasters().isEmpty()) throw new IllegalStateException("no master: try HBASE_LOG=WARN");
      Thread.sleep(10);
    }
    System.out.printf("{\"rpc\":\"127.0.0.1:%d\",\"zookeeper\":\"127.0.0.1:%d\"}%n",
        cluster.getRegionServer(0).getServerName().getPort(), zooKeeperPort);
    cluster.join();
  }

  /** Takes a directory, and then settings. */
  public static void main(String[] args) {
    try {
      serve(new File(args[0]), List.of(args).subList(1, args.length));
    } catch (Exception e) {
      e.printStackTrace();
    }
    System.exit(1);
  }
}
