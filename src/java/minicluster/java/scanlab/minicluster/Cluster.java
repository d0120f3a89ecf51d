package scanlab.minicluster;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.MiniHBaseCluster;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.StartMiniClusterOption;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.hadoop.hbase.zookeeper.ZNodePaths;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.zookeeper.KeeperException;
import scanlab.Embedding;
import scanlab.Internals;
import scanlab.RegionView;
import scanlab.ScanLab;
import scanlab.SharedServers;
import scanlab.Step;
import scanlab.View;

/**
 * A running ScanLab, as a {@link MiniHBaseCluster} has it. Its tables are kept under hbase.rootdir, where the next
 * one finds them. The views of its servers are made on first need, since their classes are slow to load.
 */
public final class Cluster {
  private static final String SEED_PROPERTY = "scanlab.shake.seed";
  private static final String SERVER_FOLDER = ".server";

  public final ScanLab lab;
  final Configuration conf;
  final AtomicInteger mastersMade = new AtomicInteger();
  private final StartMiniClusterOption option;
  private final ZooKeeperPort ownZooKeeper;
  private final int realZooKeeperPort;
  private final int doorPort;
  private final int startedWith;
  private List<ServerView> servers;
  private List<MasterView> masters;
  private ServerName firstServerName;
  private ZKWatcher watcher;
  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile boolean closed;

  /** Points {@code conf} at the server. The port is that of a real ZooKeeper in which to publish it, or 0. */
  public Cluster(Configuration conf, StartMiniClusterOption option, int realZooKeeperPort) throws IOException {
    this.conf = conf;
    this.option = option;
    this.realZooKeeperPort = realZooKeeperPort;
    startedWith = option.getNumRegionServers();
    refuseOwnServerClasses();
    List<Integer> ports = option.getRsPorts() == null ? Collections.emptyList() : option.getRsPorts();
    if (ports.stream().skip(1).anyMatch(port -> port != 0)) {
      throw noChoiceOfPort();
    }
    Long seed = seed();
    Path root = new Path(conf.get(HConstants.HBASE_DIR));
    File folder = Disk.locate(root, conf);
    ownZooKeeper = realZooKeeperPort > 0 ? null : ZooKeeperPort.take(conf);
    try {
      lab = Embedding.start(serverSettings(folder), prepare(folder), new Path(root, "data").toString(),
          ports.isEmpty() ? 0 : ports.get(0),
          ownZooKeeper == null ? 0 : ownZooKeeper.getClientPort());
    } catch (IOException | RuntimeException e) {
      giveBackPort();
      throw e;
    }
    lab.configuration().set(HConstants.HBASE_DIR, root.toString());
    doorPort = lab.configuration().getInt(HConstants.ZOOKEEPER_CLIENT_PORT, 0);
    copyAddresses(lab.configuration(), conf);
    if (realZooKeeperPort > 0) {
      conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, realZooKeeperPort);
      publish();
    }
    SharedServers.started(lab);
    if (seed != null) {
      // Shaking splits nothing in a directory that lasts. A replay has none, and must not either.
      new Step("shake").with("seed", seed).with("keep_regions", true).run(lab);
    }
    if (Disk.SCHEME.equals(root.toUri().getScheme())) {
      Disk.at(root.toUri()).layout = new Layout(this, root);
    }
  }

  private static Long seed() {
    String seed = System.getProperty(SEED_PROPERTY, "");
    try {
      return seed.isEmpty() ? null : Long.valueOf(seed);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(SEED_PROPERTY + " must be a whole number, not \"" + seed + "\"", e);
    }
  }

  private void refuseOwnServerClasses() {
    String master = conf.get(HConstants.MASTER_IMPL, "");
    String server = conf.get(HConstants.REGION_SERVER_IMPL, "");
    if (option.getMasterClass() != null || option.getRsClass() != null || !master.isEmpty() || !server.isEmpty()) {
      throw View.lacks("way to run a subclass of HMaster or HRegionServer",
          "use a coprocessor or ScanLab.armFault, or keep the minicluster for this test");
    }
    String scheduler = conf.get("hbase.region.server.rpc.scheduler.factory.class", "");
    if (!scheduler.matches("|org\\.apache\\.hadoop\\.hbase\\.regionserver\\.\\w+RpcSchedulerFactory")) {
      throw View.lacks("way to run the RPC scheduler " + scheduler, "delay or fail calls in a coprocessor");
    }
  }

  private Configuration serverSettings(File root) throws IOException {
    Configuration settings = new Configuration(conf);
    settings.set(HConstants.HBASE_DIR, "file:" + root);
    settings.setInt("scanlab.servers", startedWith);
    settings.setIfUnset("scanlab.maintenance.automatic", "true");
    if (conf.get("fs.defaultFS", "").startsWith(Disk.SCHEME + ":")) {
      settings.set("scanlab.filesystem.root", Disk.locate(new Path("/"), conf).getPath());
    }
    // A ZooKeeper on this machine that does not answer has been closed.
    settings.setIfUnset("zookeeper.recovery.retry", "0");
    return settings;
  }

  /** Tests keep their own files in the root, so the server has a folder there, and its tables show through a link. */
  private static String prepare(File root) throws IOException {
    if (new File(root, HConstants.VERSION_FILE_NAME).exists()) {
      throw View.lacks("way to start on a real HBase's root, " + root, "export snapshots from it, and clone those");
    }
    Files.createDirectories(root.toPath());
    new File(root, ".scanlab").createNewFile();
    java.nio.file.Path data = new File(root, "data").toPath();
    if (!Files.exists(data, LinkOption.NOFOLLOW_LINKS)) {
      Files.createSymbolicLink(data, Paths.get(SERVER_FOLDER, "data"));
    }
    return new File(root, SERVER_FOLDER).getPath();
  }

  static void copyAddresses(Configuration from, Configuration to) {
    for (String key : Arrays.asList(HConstants.ZOOKEEPER_QUORUM, HConstants.ZOOKEEPER_CLIENT_PORT,
        HConstants.CLIENT_ZOOKEEPER_QUORUM, HConstants.CLIENT_ZOOKEEPER_CLIENT_PORT, "hbase.masters",
        "hbase.client.bootstrap.servers")) {
      if (from.get(key) != null) {
        to.set(key, from.get(key));
      }
    }
  }

  /** Copies the nodes by which clients find the server into the test's real ZooKeeper, if it has one. */
  void publish() throws IOException {
    if (realZooKeeperPort == 0) {
      return;
    }
    Configuration door = new Configuration(conf);
    door.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, doorPort);
    try (ZKWatcher from = new ZKWatcher(door, "scanlab", null); ZKWatcher to = new ZKWatcher(conf, "scanlab", null)) {
      ZNodePaths paths = from.getZNodePaths();
      for (String node : Arrays.asList(paths.clusterIdZNode, paths.masterAddressZNode, paths.getZNodeForReplica(0))) {
        ZKUtil.createSetData(to, node, ZKUtil.getData(from, node));
      }
    } catch (KeeperException | InterruptedException e) {
      throw new IOException("cannot write the server's address into ZooKeeper", e);
    }
  }

  synchronized ZKWatcher watcher() throws IOException {
    if (watcher == null) {
      watcher = new ZKWatcher(conf, "scanlab", null);
    }
    return watcher;
  }

  // ---- Stopping ----

  public boolean isClosed() {
    return closed;
  }

  /** A clean stop flushes every region. */
  public void close(boolean cleanly) throws IOException {
    if (!closing.compareAndSet(false, true)) {
      return;
    }
    try {
      SharedServers.stopping(lab);
      if (cleanly) {
        onRegions(null, "flush");
      }
    } finally {
      closed = true;
      wakeThreads();
      if (watcher != null) {
        watcher.close();
      }
      lab.close();
      giveBackPort();
    }
  }

  private void giveBackPort() {
    if (ownZooKeeper != null) {
      ownZooKeeper.giveBack();
    }
  }

  /** What a server's thread does. Admin can stop a server too, and tells nobody, so it also looks now and then. */
  public void runUntil(BooleanSupplier stopped) {
    try {
      while (!stopped.getAsBoolean()) {
        synchronized (this) {
          wait(100);
        }
      }
    } catch (InterruptedException | IllegalStateException closing) {
      // The thread ends, as the server has.
    }
  }

  synchronized void wakeThreads() {
    notifyAll();
  }

  // ---- Region servers and their regions ----

  /** What the step `servers` says of each. */
  List<JsonObject> members() {
    return Step.list(new Step("servers").look(lab), "servers", JsonElement::getAsJsonObject);
  }

  List<RegionInfo> regionsOn(int server) {
    return Step.list(new Step("inspect_server").with("server", server).look(lab), "regions", item -> {
      JsonObject region = item.getAsJsonObject();
      TableName table = TableName.valueOf(region.get("table").getAsString());
      return TableName.isMetaTableName(table) ? RegionInfoBuilder.FIRST_META_REGIONINFO
          : RegionInfoBuilder.newBuilder(table).setRegionId(Step.number(region, "id"))
              .setStartKey(Bytes.toBytesBinary(region.get("start").getAsString()))
              .setEndKey(Bytes.toBytesBinary(region.get("end").getAsString()))
              .setReplicaId((int) Step.number(region, "replica")).build();
    });
  }

  /** The open regions of a table, or with null of all. */
  public List<RegionInfo> regions(TableName table) {
    return IntStream.range(0, closed ? 0 : members().size()).mapToObj(this::regionsOn).flatMap(List::stream)
        .filter(region -> table == null || table.equals(region.getTable())).collect(Collectors.toList());
  }

  /** Flushes or compacts them as their HRegions would. */
  public void onRegions(TableName table, String action) throws IOException {
    for (RegionInfo region : regions(table)) {
      if (region.getReplicaId() == 0) {
        RegionView.action(region, action).run(lab);
      }
    }
  }

  public HRegion view(RegionInfo region) {
    try {
      return Internals.region(lab, region);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Those that have been started and not yet waited for, as a test numbers them. */
  public synchronized List<ServerView> servers() {
    if (servers == null) {
      servers = new CopyOnWriteArrayList<>();
      IntStream.range(0, startedWith).forEach(number -> servers.add(new ServerView(this, number)));
      firstServerName = servers.get(0).getServerName();
    }
    return servers;
  }

  /** The port is 0, or that of a server which has stopped. */
  public ServerView startServer(int port) throws IOException {
    List<ServerView> known = servers();
    Step start = new Step("start_server");
    if (port != 0) {
      start.with("server", members().stream().filter(member -> Step.number(member, "port") == port)
          .map(member -> Step.number(member, "server")).findAny().orElseThrow(Cluster::noChoiceOfPort));
    }
    ServerView started = new ServerView(this, (int) Step.number(start.run(lab), "server"));
    known.add(started);
    publish();
    return started;
  }

  private static UnsupportedOperationException noChoiceOfPort() {
    return View.lacks("choice of port for a region server after the first", "pass 0, and ask for its ServerName");
  }

  // ---- Masters. They share the server's one address, which answers as master while any of them runs. ----

  public synchronized List<MasterView> masters() {
    if (masters == null) {
      masters = new CopyOnWriteArrayList<>();
      for (int i = 0; i < option.getNumMasters() + option.getNumAlwaysStandByMasters(); i++) {
        masters.add(new MasterView(this, i >= option.getNumMasters()));
      }
    }
    return masters;
  }

  /** The first server's first name. The master's is that with an earlier start code. */
  synchronized ServerName firstServerName() {
    servers();
    return firstServerName;
  }

  /** Null if none is left. */
  public MasterView activeMaster() {
    return masters().stream().filter(MasterView::mayLead).findFirst().orElse(null);
  }

  public MasterView startMaster() {
    MasterView started = new MasterView(this, false);
    masters().add(started);
    mastersChanged();
    return started;
  }

  void mastersChanged() {
    if (!closed) {
      new Step("switch").with("of", "master").with("on", activeMaster() != null).look(lab);
    }
    wakeThreads();
  }
}
