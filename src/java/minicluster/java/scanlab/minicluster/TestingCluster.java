package scanlab.minicluster;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.StartMiniClusterOption;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.OnlineRegions;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.testing.TestingHBaseCluster;
import org.apache.hadoop.hbase.testing.TestingHBaseClusterOption;
import org.apache.hadoop.hbase.util.JVMClusterUtil;
import scanlab.ScanLab;
import scanlab.View;

/** {@link TestingHBaseCluster}, by way of the older utility. */
public final class TestingCluster implements TestingHBaseCluster {
  private final TestingHBaseClusterOption asked;
  private final StartMiniClusterOption option;
  private final HBaseTestingUtility utility;
  private boolean running;

  public TestingCluster(TestingHBaseClusterOption asked, StartMiniClusterOption option) {
    this.asked = asked;
    this.option = option;
    utility = new HBaseTestingUtility(asked.conf());
  }

  private static void require(boolean state, String otherwise) {
    if (!state) {
      throw new IllegalStateException(otherwise);
    }
  }

  private MiniHBaseCluster cluster() {
    require(isHBaseClusterRunning(), "HBase is not running");
    return utility.getMiniHBaseCluster();
  }

  @Override
  public ScanLab getScanLab() {
    return cluster().getScanLab();
  }

  @Override
  public Configuration getConf() {
    return utility.getConfiguration();
  }

  @Override
  public void start() throws Exception {
    require(!running, "the cluster is already running");
    if (asked.getExternalDfsUri() != null || asked.getExternalZkConnectString() != null) {
      throw View.lacks("useExternalDfs or useExternalZooKeeper",
          "leave them out, and take the addresses from getConf()");
    }
    utility.startMiniCluster(option);
    running = true;
  }

  @Override
  public void stop() throws Exception {
    require(running, "the cluster is not running");
    utility.shutdownMiniCluster();
    running = false;
  }

  @Override
  public boolean isClusterRunning() {
    return running;
  }

  @Override
  public void stopHBaseCluster() throws Exception {
    cluster();
    utility.shutdownMiniHBaseCluster();
  }

  @Override
  public void startHBaseCluster() throws Exception {
    require(running && !isHBaseClusterRunning(), "the cluster must be running, and HBase stopped");
    utility.startMiniHBaseCluster(option);
  }

  @Override
  public boolean isHBaseClusterRunning() {
    return utility.getMiniHBaseCluster() != null;
  }

  @Override
  public void startMaster() throws Exception {
    cluster().startMaster();
  }

  @Override
  public void startMaster(String hostname, int port) throws Exception {
    cluster().startMaster(hostname, port);
  }

  private static CompletableFuture<Void> outcome(boolean known, ServerName name) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    if (known) {
      done.complete(null);
    } else {
      done.completeExceptionally(new IllegalArgumentException("there is no server " + name));
    }
    return done;
  }

  @Override
  public CompletableFuture<Void> stopMaster(ServerName name) throws Exception {
    boolean known = getBackupMasterAddresses().contains(name) || getActiveMasterAddress().equals(Optional.of(name));
    if (known) {
      cluster().stopMaster(name);
    }
    return outcome(known, name);
  }

  @Override
  public Optional<ServerName> getActiveMasterAddress() {
    return Optional.ofNullable(cluster().getMaster()).map(HMaster::getServerName);
  }

  @Override
  public List<ServerName> getBackupMasterAddresses() {
    return cluster().getLiveMasterThreads().stream().map(JVMClusterUtil.MasterThread::getMaster)
        .filter(master -> !master.isActiveMaster()).map(HMaster::getServerName).collect(Collectors.toList());
  }

  @Override
  public void startRegionServer() throws Exception {
    cluster().startRegionServer();
  }

  @Override
  public void startRegionServer(String hostname, int port) throws Exception {
    cluster().startRegionServer(hostname, port);
  }

  @Override
  public CompletableFuture<Void> stopRegionServer(ServerName name) throws Exception {
    boolean known = cluster().getRegionServer(name) != null;
    if (known) {
      cluster().stopRegionServer(name);
    }
    return outcome(known, name);
  }

  @Override
  public List<ServerName> getRegionServerAddresses() {
    return cluster().getRegionServerThreads().stream().map(thread -> thread.getRegionServer().getServerName())
        .collect(Collectors.toList());
  }

  @Override
  public Optional<Region> getRegion(RegionInfo info) {
    return cluster().getRegions(info.getTable()).stream().filter(region -> region.getRegionInfo().equals(info))
        .findAny().map(Region.class::cast);
  }

  @Override
  public Optional<OnlineRegions> getOnlineRegionsInterface(ServerName name) {
    return Optional.ofNullable(cluster().getRegionServer(name));
  }
}
