package scanlab.minicluster;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.CacheEvictionStats;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.io.hfile.BlockCache;
import org.apache.hadoop.hbase.ipc.HBaseRpcController;
import org.apache.hadoop.hbase.ipc.HBaseRpcControllerImpl;
import org.apache.hadoop.hbase.regionserver.CompactSplit;
import org.apache.hadoop.hbase.regionserver.CompactedHFilesDischarger;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.regionserver.RSRpcServices;
import org.apache.hadoop.hbase.regionserver.Region;
import org.apache.hadoop.hbase.regionserver.ViewedRegionServer;
import org.apache.hadoop.hbase.shaded.protobuf.generated.AdminProtos;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.JVMClusterUtil;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import scanlab.CacheView;
import scanlab.RegionView;
import scanlab.Step;
import scanlab.View;

/** What a {@link View} of an HRegionServer shows and does. */
public final class ServerView extends ProcessView<HRegionServer, JVMClusterUtil.RegionServerThread> {
  private final int number;
  private final ServerName name;

  ServerView(Cluster cluster, int number) {
    super(cluster);
    this.number = number;
    name = ServerName.valueOf(member().get("name").getAsString());
  }

  private JsonObject member() {
    return cluster.members().get(number);
  }

  @Override
  HRegionServer newView() {
    return View.of(ViewedRegionServer.class, this);
  }

  @Override
  JVMClusterUtil.RegionServerThread newThread() {
    return new JVMClusterUtil.RegionServerThread(view(), number);
  }

  @Override
  public ServerName getServerName() {
    return name;
  }

  /** One that starts again under the same number has another name. */
  @Override
  public boolean isStopped() {
    JsonObject member = cluster.isClosed() ? null : member();
    return member == null || !member.get("state").getAsString().equals("running")
        || !member.get("name").getAsString().equals(name.getServerName());
  }

  @Override
  void end(boolean cleanly) throws IOException {
    new Step("stop_server").with("server", number).with("crash", !cleanly).run(cluster.lab);
    cluster.publish();
    cluster.wakeThreads();
  }

  // ---- Regions ----

  public List<RegionInfo> openRegions() {
    return isStopped() ? Collections.emptyList() : cluster.regionsOn(number);
  }

  private List<HRegion> regionsWhere(Predicate<RegionInfo> wanted) {
    return openRegions().stream().filter(wanted).map(cluster::view).collect(Collectors.toList());
  }

  public List<HRegion> getRegions() {
    return regionsWhere(region -> true);
  }

  public List<HRegion> getRegions(TableName table) {
    return regionsWhere(region -> region.getTable().equals(table));
  }

  public Collection<HRegion> getOnlineRegionsLocalContext() {
    return getRegions();
  }

  public Map<String, HRegion> getOnlineRegions() {
    return getRegions().stream()
        .collect(Collectors.toMap(region -> region.getRegionInfo().getEncodedName(), region -> region));
  }

  public HRegion getRegion(String encodedName) {
    return regionsWhere(region -> region.getEncodedName().equals(encodedName)).stream().findAny().orElse(null);
  }

  public HRegion getOnlineRegion(byte[] fullName) {
    return getRegion(RegionInfo.encodeRegionName(fullName));
  }

  public HRegion getRegionByEncodedName(String encodedName) throws NotServingRegionException {
    return Optional.ofNullable(getRegion(encodedName))
        .orElseThrow(() -> new NotServingRegionException(encodedName + " is not online on " + name));
  }

  public HRegion getRegion(byte[] fullName) throws NotServingRegionException {
    return getRegionByEncodedName(RegionInfo.encodeRegionName(fullName));
  }

  public int getNumberOfOnlineRegions() {
    return openRegions().size();
  }

  public Set<TableName> getOnlineTables() {
    return openRegions().stream().map(RegionInfo::getTable).collect(Collectors.toSet());
  }

  /** A region opens or closes within the call that asks for that. */
  public ConcurrentMap<byte[], Boolean> getRegionsInTransitionInRS() {
    return new ConcurrentSkipListMap<>(Bytes.BYTES_COMPARATOR);
  }

  // ---- Its parts ----

  public Optional<BlockCache> getBlockCache() {
    return CacheView.of(cluster.lab, number);
  }

  private AdminProtos.AdminService.BlockingInterface adminService() throws IOException {
    return getClusterConnection().getAdmin(name);
  }

  public CacheEvictionStats clearRegionBlockCache(Region region) throws IOException {
    long blocks = Step.number(RegionView.action(region.getRegionInfo(), "clear_block_cache").run(cluster.lab), "count");
    return CacheEvictionStats.builder().withEvictedBlocks(blocks).build();
  }

  /** Its methods of HBase's protocol go to the server as any client's do. */
  public RSRpcServices getRSRpcServices() throws IOException {
    return View.of(RSRpcServices.class, new Scanners(), adminService(), clientService());
  }

  /** The caller's controller only carries cells to and fro. It may be a mock, on which no real call would end. */
  private Object clientService() throws IOException {
    Class<?> service = ClientProtos.ClientService.BlockingInterface.class;
    Object stub = getClusterConnection().getClient(name);
    return Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, (self, method, arguments) -> {
      HBaseRpcController theirs = arguments[0] instanceof HBaseRpcController ? (HBaseRpcController) arguments[0] : null;
      HBaseRpcController ours = new HBaseRpcControllerImpl(theirs == null ? null : theirs.cellScanner());
      try {
        Object reply = method.invoke(stub, ours, arguments[1]);
        if (theirs != null) {
          theirs.setCellScanner(ours.cellScanner());
        }
        return reply;
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    });
  }

  public CompactSplit getCompactSplitThread() {
    return View.of(CompactSplit.class, new Compactions());
  }

  public CompactedHFilesDischarger getCompactedHFilesDischarger() {
    return View.of(CompactedHFilesDischarger.class, new Cleaning());
  }

  private final class Scanners {
    public int getScannersCount() {
      return isStopped() ? 0 : (int) Step.number(member(), "scanners");
    }
  }

  /** Each has ended within the call that set it off, so the queues are always empty. */
  private final class Compactions {
    public void switchCompaction(boolean on) {
      setCompactionsEnabled(on);
    }

    public void setCompactionsEnabled(boolean on) {
      new Step("switch").with("of", "compactions").with("on", on).look(cluster.lab);
    }

    public int getCompactionQueueSize() {
      return 0;
    }

    public int getLargeCompactionQueueSize() {
      return 0;
    }

    public int getSmallCompactionQueueSize() {
      return 0;
    }

    public int getSplitQueueSize() {
      return 0;
    }
  }
}
