package scanlab.minicluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.MetaTableAccessor;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BalanceRequest;
import org.apache.hadoop.hbase.client.BalanceResponse;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableState;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.master.MasterFileSystem;
import org.apache.hadoop.hbase.master.MasterRpcServices;
import org.apache.hadoop.hbase.master.RegionState;
import org.apache.hadoop.hbase.master.ServerManager;
import org.apache.hadoop.hbase.master.TableStateManager;
import org.apache.hadoop.hbase.master.assignment.AssignmentManager;
import org.apache.hadoop.hbase.master.assignment.RegionStateNode;
import org.apache.hadoop.hbase.master.assignment.RegionStateStore;
import org.apache.hadoop.hbase.master.assignment.RegionStates;
import org.apache.hadoop.hbase.master.cleaner.HFileCleaner;
import org.apache.hadoop.hbase.master.janitor.CatalogJanitor;
import org.apache.hadoop.hbase.procedure2.Procedure;
import org.apache.hadoop.hbase.procedure2.ProcedureExecutor;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.JVMClusterUtil;
import org.slf4j.Logger;
import scanlab.View;

/** What a {@link View} of an HMaster shows and does. It learns what it shows through Admin and hbase:meta. */
public final class MasterView extends ProcessView<HMaster, JVMClusterUtil.MasterThread> {
  private final boolean alwaysStandsBy;
  private final int number;
  private final ServerName name;
  private volatile boolean stopped;

  /** Clients know only the first's name. */
  @SuppressWarnings("deprecation") // HBase 2.5 has no other spelling of getStartcode().
  MasterView(Cluster cluster, boolean alwaysStandsBy) {
    super(cluster);
    this.alwaysStandsBy = alwaysStandsBy;
    number = cluster.mastersMade.getAndIncrement();
    ServerName first = cluster.firstServerName();
    name = ServerName.valueOf(first.getHostname(), first.getPort(), first.getStartcode() - 1 - number);
  }

  @Override
  HMaster newView() {
    return View.of(HMaster.class, this);
  }

  @Override
  JVMClusterUtil.MasterThread newThread() {
    return new JVMClusterUtil.MasterThread(view(), number);
  }

  @Override
  public ServerName getServerName() {
    return name;
  }

  @Override
  public boolean isStopped() {
    return stopped || cluster.isClosed();
  }

  @Override
  void end(boolean cleanly) {
    stopped = true;
    cluster.mastersChanged();
  }

  boolean mayLead() {
    return !alwaysStandsBy && !isStopped();
  }

  public boolean isActiveMaster() {
    return cluster.activeMaster() == this;
  }

  public boolean isInitialized() {
    return isActiveMaster();
  }

  public void stopMaster() {
    stop("asked to");
  }

  public void shutdown() throws IOException {
    cluster.close(true);
  }

  public boolean isInMaintenanceMode() throws IOException {
    return admin().isMasterInMaintenanceMode();
  }

  public ClusterMetrics getClusterMetrics() throws IOException {
    return admin().getClusterMetrics();
  }

  public ClusterMetrics getClusterMetrics(EnumSet<ClusterMetrics.Option> options) throws IOException {
    return admin().getClusterMetrics(options);
  }

  public CompactionState getCompactionState(TableName table) throws IOException {
    return admin().getCompactionState(table);
  }

  public boolean balanceSwitch(boolean on) throws IOException {
    return admin().balancerSwitch(on, true);
  }

  public boolean isBalancerOn() throws IOException {
    return admin().isBalancerEnabled();
  }

  public BalanceResponse balance() throws IOException {
    return admin().balance(BalanceRequest.defaultInstance());
  }

  public void setCatalogJanitorEnabled(boolean on) throws IOException {
    admin().catalogJanitorSwitch(on);
  }

  // ---- Its parts ----

  /** Its methods of HBase's protocol go to the server as any client's do. */
  public MasterRpcServices getMasterRpcServices() throws IOException {
    return View.of(MasterRpcServices.class, getClusterConnection().getMaster());
  }

  public MasterFileSystem getMasterFileSystem() {
    return View.of(MasterFileSystem.class, new RootFolder());
  }

  public AssignmentManager getAssignmentManager() {
    return View.of(AssignmentManager.class, new Assignments());
  }

  public ServerManager getServerManager() {
    return View.of(ServerManager.class, new Servers());
  }

  public TableStateManager getTableStateManager() {
    return View.of(TableStateManager.class, new TableStates());
  }

  public CatalogJanitor getCatalogJanitor() {
    return View.of(CatalogJanitor.class, new Janitor());
  }

  public HFileCleaner getHFileCleaner() {
    return View.of(HFileCleaner.class, new Cleaning());
  }

  public ProcedureExecutor<?> getMasterProcedureExecutor() {
    return View.of(ProcedureExecutor.class, new Procedures());
  }

  private final class RootFolder {
    public Path getRootDir() {
      return getDataRootDir();
    }

    public FileSystem getFileSystem() throws IOException {
      return MasterView.this.getFileSystem();
    }

    public Path getTempDir() {
      return new Path(getRootDir(), HConstants.HBASE_TEMP_DIRECTORY);
    }

    public Path getRegionDir(RegionInfo region) {
      return new Path(CommonFSUtils.getTableDir(getRootDir(), region.getTable()), region.getEncodedName());
    }

    public void logFileSystemState(Logger log) throws IOException {
      CommonFSUtils.logFileSystemState(getFileSystem(), getRootDir(), log);
    }
  }

  /** Both the AssignmentManager and its RegionStates. A region opens or closes within the call that asks for that. */
  private final class Assignments {
    public RegionStates getRegionStates() {
      return View.of(RegionStates.class, this);
    }

    public boolean hasRegionsInTransition() {
      return false;
    }

    public boolean isRegionInTransition(RegionInfo region) {
      return false;
    }

    public List<RegionStateNode> getRegionsInTransition() {
      return Collections.emptyList();
    }

    public int getRegionsInTransitionCount() {
      return 0;
    }

    public Map<RegionInfo, ServerName> getRegionAssignments() {
      Map<RegionInfo, ServerName> places = new HashMap<>();
      cluster.servers()
          .forEach(server -> server.openRegions().forEach(region -> places.put(region, server.getServerName())));
      return places;
    }

    public ServerName getRegionServerOfRegion(RegionInfo region) {
      return getRegionAssignments().get(region);
    }

    public List<RegionInfo> getRegionsOnServer(ServerName server) throws IOException {
      return admin().getRegions(server);
    }

    public List<RegionInfo> getAssignedRegions() {
      return cluster.regions(null);
    }

    public List<RegionInfo> getRegionsOfTable(TableName table) throws IOException {
      return admin().getRegions(table);
    }

    public boolean isRegionOnline(RegionInfo region) {
      return getRegionServerOfRegion(region) != null;
    }

    public boolean isRegionOffline(RegionInfo region) {
      return !isRegionOnline(region);
    }

    /** Null for one that hbase:meta does not have. */
    public RegionState getRegionState(RegionInfo region) throws IOException {
      ServerName server = getRegionServerOfRegion(region);
      RegionState.State state = server != null ? RegionState.State.OPEN
          : RegionStateStore.getRegionState(MetaTableAccessor.getRegionResult(getConnection(), region), region);
      return state == null ? null : new RegionState(region, state, server);
    }

    public boolean isRegionInState(RegionInfo region, RegionState.State... states) throws IOException {
      RegionState found = getRegionState(region);
      return found != null && Arrays.asList(states).contains(found.getState());
    }

    public Map<RegionState.State, List<RegionInfo>> getRegionByStateOfTable(TableName table) throws IOException {
      Map<RegionState.State, List<RegionInfo>> regions = new EnumMap<>(RegionState.State.class);
      Arrays.stream(RegionState.State.values()).forEach(state -> regions.put(state, new ArrayList<>()));
      for (RegionInfo region : MetaTableAccessor.getTableRegions(getConnection(), table, false)) {
        regions.get(getRegionState(region).getState()).add(region);
      }
      return regions;
    }

    public long assign(RegionInfo region) throws IOException {
      admin().assign(region.getRegionName());
      return Procedure.NO_PROC_ID;
    }

    public long unassign(RegionInfo region) throws IOException {
      admin().unassign(region.getRegionName());
      return Procedure.NO_PROC_ID;
    }
  }

  private final class Servers {
    public List<ServerName> getOnlineServersList() throws IOException {
      return new ArrayList<>(admin().getRegionServers());
    }

    public Map<ServerName, ServerMetrics> getOnlineServers() throws IOException {
      return getClusterMetrics().getLiveServerMetrics();
    }

    public int countOfRegionServers() throws IOException {
      return getOnlineServersList().size();
    }

    public boolean isServerOnline(ServerName server) throws IOException {
      return getOnlineServersList().contains(server);
    }

    public boolean isServerDead(ServerName server) throws IOException {
      return admin().listDeadServers().contains(server);
    }

    /** A server's regions have new homes by the time that it has stopped. */
    public boolean areDeadServersInProgress() {
      return false;
    }
  }

  private final class TableStates {
    public boolean isTablePresent(TableName table) throws IOException {
      return admin().tableExists(table);
    }

    public TableState getTableState(TableName table) throws IOException {
      return getClusterConnection().getTableState(table);
    }

    public boolean isTableState(TableName table, TableState.State... states) throws IOException {
      return isTablePresent(table) && getTableState(table).isInStates(states);
    }
  }

  private final class Janitor {
    public int scan() throws IOException {
      return admin().runCatalogJanitor();
    }

    public void choreForTesting() throws IOException {
      if (getEnabled()) {
        scan();
      }
    }

    public boolean getEnabled() throws IOException {
      return admin().isCatalogJanitorEnabled();
    }

    public boolean setEnabled(boolean on) throws IOException {
      return admin().catalogJanitorSwitch(on);
    }
  }

  /** A procedure has ended by the time that its id is handed out. */
  private static final class Procedures implements View.Advice {
    @Override
    public String instead() {
      return "ask for the work through Admin, and wait for its Future";
    }

    public Set<Long> getActiveProcIds() {
      return Collections.emptySet();
    }

    public int getActiveExecutorCount() {
      return 0;
    }

    public boolean isFinished(long id) {
      return true;
    }
  }
}
