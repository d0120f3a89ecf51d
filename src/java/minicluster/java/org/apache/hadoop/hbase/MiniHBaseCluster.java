package org.apache.hadoop.hbase;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos;
import org.apache.hadoop.hbase.util.JVMClusterUtil;
import scanlab.ScanLab;
import scanlab.View;
import scanlab.minicluster.Cluster;
import scanlab.minicluster.MasterView;
import scanlab.minicluster.ProcessView;
import scanlab.minicluster.ServerView;

/**
 * The region servers and masters of a scanlab server. They are numbered in the order in which they started, and one
 * that has stopped keeps its number until it has been waited for. Starting and stopping have ended on return.
 */
@SuppressWarnings("deprecation") // The signatures are HBase's.
public class MiniHBaseCluster extends HBaseCluster {
  private final Cluster cluster;
  private final Set<ServerName> killed = ConcurrentHashMap.newKeySet();

  /** The type of {@link #getRegionServer}'s views. A subclass of it cannot be started. */
  public static class MiniHBaseClusterRegionServer extends HRegionServer {
    public MiniHBaseClusterRegionServer(Configuration conf) throws IOException, InterruptedException {
      super(refuse());
    }

    private static Configuration refuse() {
      throw View.lacks("way to run HBase's own region server", "use MiniHBaseCluster.startRegionServer()");
    }
  }

  /** Points {@code conf} at itself. The port is that of a real ZooKeeper in which to publish its address, or 0. */
  public MiniHBaseCluster(Configuration conf, StartMiniClusterOption option, int zooKeeperPort) throws IOException {
    super(conf);
    cluster = new Cluster(conf, option, zooKeeperPort);
  }

  public MiniHBaseCluster(Configuration conf, int servers) throws IOException, InterruptedException {
    this(conf, 1, servers);
  }

  public MiniHBaseCluster(Configuration conf, int masters, int servers) throws IOException, InterruptedException {
    this(conf, masters, servers, null, null);
  }

  public MiniHBaseCluster(Configuration conf, int masters, int servers, Class<? extends HMaster> master,
      Class<? extends MiniHBaseClusterRegionServer> server) throws IOException, InterruptedException {
    this(conf, masters, 0, servers, null, master, server);
  }

  public MiniHBaseCluster(Configuration conf, int masters, int standBy, int servers, List<Integer> ports,
      Class<? extends HMaster> master, Class<? extends MiniHBaseClusterRegionServer> server)
      throws IOException, InterruptedException {
    this(conf, StartMiniClusterOption.builder().numMasters(masters).numAlwaysStandByMasters(standBy)
        .numRegionServers(servers).rsPorts(ports).masterClass(master).rsClass(server).build(), 0);
  }

  /** scanlab's own controls: counters, faults, the cache. */
  public ScanLab getScanLab() {
    return cluster.lab;
  }

  public Configuration getConfiguration() {
    return conf;
  }

  /** Null without a master. */
  @Override
  public ClusterMetrics getClusterMetrics() throws IOException {
    return cluster.activeMaster() == null ? null : cluster.activeMaster().getClusterMetrics();
  }

  public ClusterStatus getClusterStatus() throws IOException {
    return cluster.activeMaster() == null ? null : new ClusterStatus(getClusterMetrics());
  }

  @Override
  public void shutdown() throws IOException {
    cluster.close(true);
  }

  @Override
  public void close() throws IOException {
    shutdown();
  }

  public void killAll() {
    try {
      cluster.close(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void waitUntilShutDown() {
    cluster.runUntil(cluster::isClosed);
  }

  public void join() {
    waitUntilShutDown();
  }

  private static <T extends ProcessView<?, ?>> T named(List<T> processes, ServerName name) {
    return processes.stream().filter(process -> process.getServerName().equals(name)).findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no server " + name));
  }

  private String waitFor(List<? extends ProcessView<?, ?>> processes, ProcessView<?, ?> process) {
    process.run();
    processes.remove(process);
    return process.toString();
  }

  // ---- Regions ----

  public List<HRegion> getRegions(TableName table) {
    return cluster.regions(Objects.requireNonNull(table)).stream().map(cluster::view).collect(Collectors.toList());
  }

  public List<HRegion> getRegions(byte[] table) {
    return getRegions(TableName.valueOf(table));
  }

  public List<HRegion> findRegionsForTable(TableName table) {
    return getRegions(table);
  }

  public long countServedRegions() {
    return cluster.regions(null).size();
  }

  public void flushcache() throws IOException {
    cluster.onRegions(null, "flush");
  }

  public void flushcache(TableName table) throws IOException {
    cluster.onRegions(Objects.requireNonNull(table), "flush");
  }

  public void compact(boolean major) throws IOException {
    cluster.onRegions(null, major ? "major_compact" : "compact");
  }

  public void compact(TableName table, boolean major) throws IOException {
    cluster.onRegions(Objects.requireNonNull(table), major ? "major_compact" : "compact");
  }

  /** The server's number, or -1. */
  public int getServerWith(byte[] region) {
    String encoded = RegionInfo.encodeRegionName(region);
    List<ServerView> servers = cluster.servers();
    return IntStream.range(0, servers.size())
        .filter(i -> servers.get(i).openRegions().stream().anyMatch(open -> open.getEncodedName().equals(encoded)))
        .findFirst().orElse(-1);
  }

  public int getServerWithMeta() {
    return getServerWith(RegionInfoBuilder.FIRST_META_REGIONINFO.getRegionName());
  }

  @Override
  public ServerName getServerHoldingRegion(TableName table, byte[] region) throws IOException {
    int index = getServerWith(region);
    return index < 0 ? null : cluster.servers().get(index).getServerName();
  }

  // ---- Region servers ----

  public HRegionServer getRegionServer(int index) {
    return cluster.servers().get(index).view();
  }

  /** Null if there is none. */
  public HRegionServer getRegionServer(ServerName name) {
    int index = getRegionServerIndex(name);
    return index < 0 ? null : getRegionServer(index);
  }

  protected int getRegionServerIndex(ServerName name) {
    return cluster.servers().stream().map(ServerView::getServerName).collect(Collectors.toList()).indexOf(name);
  }

  public List<JVMClusterUtil.RegionServerThread> getRegionServerThreads() {
    return cluster.servers().stream().map(ServerView::thread).collect(Collectors.toList());
  }

  public List<JVMClusterUtil.RegionServerThread> getLiveRegionServerThreads() {
    return cluster.servers().stream().filter(ServerView::isOnline).map(ServerView::thread).collect(Collectors.toList());
  }

  public int getNumLiveRegionServers() {
    return (int) cluster.servers().stream().filter(ServerView::isOnline).count();
  }

  public JVMClusterUtil.RegionServerThread startRegionServer() throws IOException {
    return cluster.startServer(0).thread();
  }

  public JVMClusterUtil.RegionServerThread startRegionServerAndWait(long timeout) throws IOException {
    return startRegionServer();
  }

  /** As in HBase's, the host is always this one. */
  @Override
  public void startRegionServer(String hostname, int port) throws IOException {
    cluster.startServer(port);
  }

  public JVMClusterUtil.RegionServerThread stopRegionServer(int index) {
    ServerView server = cluster.servers().get(index);
    server.stop("asked to");
    return server.thread();
  }

  public JVMClusterUtil.RegionServerThread stopRegionServer(int index, boolean closeFileSystem) {
    return stopRegionServer(index);
  }

  @Override
  public void stopRegionServer(ServerName name) throws IOException {
    named(cluster.servers(), name).stop("asked to");
  }

  public String abortRegionServer(int index) {
    ServerView server = cluster.servers().get(index);
    server.abort("asked to");
    return server.toString();
  }

  @Override
  public void killRegionServer(ServerName name) throws IOException {
    named(cluster.servers(), name).abort("killed");
    killed.add(name);
  }

  @Override
  public boolean isKilledRS(ServerName name) {
    return killed.contains(name);
  }

  public String waitOnRegionServer(int index) {
    return waitFor(cluster.servers(), cluster.servers().get(index));
  }

  @Override
  public void waitForRegionServerToStop(ServerName name, long timeout) throws IOException {
    waitFor(cluster.servers(), named(cluster.servers(), name));
  }

  public JVMClusterUtil.RegionServerThread suspendRegionServer(int index) {
    throw cannotPause("suspendRegionServer");
  }

  public JVMClusterUtil.RegionServerThread resumeRegionServer(int index) {
    throw cannotPause("resumeRegionServer");
  }

  private ClusterConnection connection() throws IOException {
    return (ClusterConnection) cluster.lab.connection();
  }

  @Override
  public AdminProtos.AdminService.BlockingInterface getAdminProtocol(ServerName name) throws IOException {
    return connection().getAdmin(name);
  }

  @Override
  public ClientProtos.ClientService.BlockingInterface getClientProtocol(ServerName name) throws IOException {
    return connection().getClient(name);
  }

  // ---- Masters ----

  @Override
  public MasterProtos.MasterService.BlockingInterface getMasterAdminService() {
    return getMaster().getMasterRpcServices();
  }

  /** The active one, or null. */
  public HMaster getMaster() {
    return Optional.ofNullable(cluster.activeMaster()).map(MasterView::view).orElse(null);
  }

  public HMaster getMaster(int index) {
    return cluster.masters().get(index).view();
  }

  public JVMClusterUtil.MasterThread getMasterThread() {
    return Optional.ofNullable(cluster.activeMaster()).map(MasterView::thread).orElse(null);
  }

  public List<JVMClusterUtil.MasterThread> getMasterThreads() {
    return cluster.masters().stream().map(MasterView::thread).collect(Collectors.toList());
  }

  public List<JVMClusterUtil.MasterThread> getLiveMasterThreads() {
    return cluster.masters().stream().filter(MasterView::isOnline).map(MasterView::thread).collect(Collectors.toList());
  }

  public JVMClusterUtil.MasterThread startMaster() throws IOException {
    return cluster.startMaster().thread();
  }

  /** As in HBase's, the address is not the caller's to choose. */
  @Override
  public void startMaster(String hostname, int port) throws IOException {
    cluster.startMaster();
  }

  public JVMClusterUtil.MasterThread stopMaster(int index) {
    MasterView master = cluster.masters().get(index);
    master.stopMaster();
    return master.thread();
  }

  public JVMClusterUtil.MasterThread stopMaster(int index, boolean closeFileSystem) {
    return stopMaster(index);
  }

  @Override
  public void stopMaster(ServerName name) throws IOException {
    named(cluster.masters(), name).stopMaster();
  }

  public String abortMaster(int index) {
    MasterView master = cluster.masters().get(index);
    master.abort("asked to");
    return master.toString();
  }

  @Override
  public void killMaster(ServerName name) throws IOException {
    named(cluster.masters(), name).abort("asked to");
  }

  public String waitOnMaster(int index) {
    return waitFor(cluster.masters(), cluster.masters().get(index));
  }

  @Override
  public void waitForMasterToStop(ServerName name, long timeout) throws IOException {
    waitFor(cluster.masters(), named(cluster.masters(), name));
  }

  /** A master that may lead takes over at once, so there is nothing to wait for. */
  @Override
  public boolean waitForActiveAndReadyMaster(long timeout) throws IOException {
    return cluster.activeMaster() != null;
  }
}
