package org.apache.hadoop.hbase.testing;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.regionserver.OnlineRegions;
import org.apache.hadoop.hbase.regionserver.Region;
import scanlab.ScanLab;
import scanlab.minicluster.TestingCluster;

/** HBase's newer and smaller way to run a cluster in a test, on scanlab. */
public interface TestingHBaseCluster {
  static TestingHBaseCluster create(TestingHBaseClusterOption option) {
    return new TestingCluster(option, option.sizes);
  }

  /** scanlab's own controls: counters, faults, the cache. */
  ScanLab getScanLab();

  /** Clients need it once the cluster has started. */
  Configuration getConf();

  void start() throws Exception;

  /** Its tables and files go with it. */
  void stop() throws Exception;

  boolean isClusterRunning();

  /** Stops HBase alone. Its tables are there again after {@link #startHBaseCluster}. */
  void stopHBaseCluster() throws Exception;

  void startHBaseCluster() throws Exception;

  boolean isHBaseClusterRunning();

  void startMaster() throws Exception;

  void startMaster(String hostname, int port) throws Exception;

  CompletableFuture<Void> stopMaster(ServerName name) throws Exception;

  Optional<ServerName> getActiveMasterAddress();

  List<ServerName> getBackupMasterAddresses();

  void startRegionServer() throws Exception;

  void startRegionServer(String hostname, int port) throws Exception;

  CompletableFuture<Void> stopRegionServer(ServerName name) throws Exception;

  List<ServerName> getRegionServerAddresses();

  Optional<Region> getRegion(RegionInfo info);

  Optional<OnlineRegions> getOnlineRegionsInterface(ServerName name);
}
