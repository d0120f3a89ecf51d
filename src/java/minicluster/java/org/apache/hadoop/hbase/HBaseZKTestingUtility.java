package org.apache.hadoop.hbase;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import scanlab.View;
import scanlab.minicluster.ZooKeeperPort;

/** The part of {@link HBaseTestingUtility} that concerns ZooKeeper, of which scanlab has only the port. */
public class HBaseZKTestingUtility extends HBaseCommonTestingUtility {
  protected ZKWatcher zooKeeperWatcher;
  protected File clusterTestDir;
  private ZooKeeperPort port;
  private MiniZooKeeperCluster cluster;

  public HBaseZKTestingUtility() {
    this(null);
  }

  public HBaseZKTestingUtility(Configuration conf) {
    super(conf);
  }

  protected void setupClusterTestDir() {
    if (clusterTestDir == null) {
      clusterTestDir = new File(getDataTestDir("cluster").toString());
    }
  }

  public MiniZooKeeperCluster startMiniZKCluster() throws Exception {
    return startMiniZKCluster(1);
  }

  /** Chooses the port on which the server will answer as ZooKeeper. However many are asked for, there is one. */
  public MiniZooKeeperCluster startMiniZKCluster(int servers, int... ports) throws Exception {
    if (hasZooKeeper()) {
      throw new IOException("ZooKeeper is already running");
    }
    holdZooKeeperPort(ports == null || ports.length == 0 ? 0 : Math.max(0, ports[0]));
    return getZkCluster();
  }

  protected final boolean hasZooKeeper() {
    return port != null || cluster != null;
  }

  protected final void holdZooKeeperPort(int wanted) throws IOException {
    port = new ZooKeeperPort(wanted > 0 ? wanted : conf.getInt("test.hbase.zookeeper.property.clientPort", 0));
    conf.set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1");
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, port.getClientPort());
  }

  /** The port of the real ZooKeeper that the test has passed in, or 0. */
  protected final int realZooKeeperPort() {
    return port != null || cluster == null || ZooKeeperPort.isOurs(cluster.getClientPort())
        ? 0 : cluster.getClientPort();
  }

  public MiniZooKeeperCluster getZkCluster() {
    if (cluster == null && port != null) {
      cluster = View.of(MiniZooKeeperCluster.class, port);
    }
    return cluster;
  }

  /** The cluster stays the caller's to shut down. The server writes its address there when it starts. */
  public void setZkCluster(MiniZooKeeperCluster zkCluster) {
    port = null;
    cluster = zkCluster;
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, zkCluster.getClientPort());
  }

  public void shutdownMiniZKCluster() throws IOException {
    if (port != null) {
      port.shutdown();
      port = null;
      cluster = null;
    }
  }

  /** It is shared, and is closed with the cluster. */
  public synchronized ZKWatcher getZooKeeperWatcher() throws IOException {
    if (zooKeeperWatcher == null) {
      zooKeeperWatcher = getZooKeeperWatcher(this);
    }
    return zooKeeperWatcher;
  }

  /** A new one, for the caller to close. */
  public static ZKWatcher getZooKeeperWatcher(HBaseZKTestingUtility utility) throws IOException {
    return new ZKWatcher(utility.getConfiguration(), "test", null);
  }

  @Override
  public boolean cleanupTestDir() {
    clusterTestDir = null;
    return super.cleanupTestDir();
  }
}
