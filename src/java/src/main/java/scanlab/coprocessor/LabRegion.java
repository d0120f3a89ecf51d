package scanlab.coprocessor;

import com.google.protobuf.RpcController;
import com.google.protobuf.Service;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.exceptions.FailedSanityCheckException;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.ipc.RpcCall;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.KeyValueScanner;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.apache.hadoop.hbase.regionserver.OperationStatus;
import org.apache.hadoop.hbase.regionserver.RegionCoprocessorHost;
import org.apache.hadoop.hbase.regionserver.RegionScannerImpl;
import org.apache.hadoop.hbase.regionserver.RegionServerServices;
import org.apache.hadoop.hbase.regionserver.WrongRegionException;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.RequestConverter;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.GetRequest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.GetResponse;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HBaseProtos.RegionSpecifier;
import org.apache.hadoop.hbase.util.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scanlab.RegionView;
import scanlab.View;

/**
 * One opening of a region, as its coprocessors and a test see it. The cells are the engine's. Of HBase's own class it
 * uses only the row locks, the endpoints' registry and the host that loads coprocessors and calls their hooks. A method
 * that is not declared here goes to a {@link RegionView}.
 */
@SuppressWarnings("deprecation") // HRegion's constructor, and the older forms of checkAndMutate
public class LabRegion extends HRegion {
  private static final Logger LOG = LoggerFactory.getLogger(LabRegion.class);
  /** Clients and servers before 2.6 lack them. */
  static final boolean HAS_QUERY_METRICS = ClientProtos.Result.getDescriptor().findFieldByName("metrics") != null;

  /** The engine's code runs on the same stack, where an overflow would end the JVM. */
  private static final int DEEPEST = 50;
  private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

  interface Work<T> {
    T run() throws IOException;
  }

  OpenRegions regions;
  Engine engine;
  RegionSpecifier specifier;
  Configuration settings;
  long largestCell;
  final LongAdder checksPassed = new LongAdder();
  final LongAdder checksFailed = new LongAdder();

  private int server;
  private final Set<String> hooks = ConcurrentHashMap.newKeySet();
  private boolean hasCoprocessors;
  private IOException refusal;
  private final AtomicBoolean warned = new AtomicBoolean();
  private final AtomicBoolean shut = new AtomicBoolean();
  private volatile boolean open;

  /** Public for {@link View}. */
  public LabRegion(Configuration conf, RegionInfo info, TableDescriptor table) {
    super(new Path("/"), null, null, conf, info, table, null);
  }

  static LabRegion create(OpenRegions regions, Engine.Placement place, Loading loading) throws IOException {
    LabRegion region;
    try {
      region = View.subclass(LabRegion.class).getConstructor(Configuration.class, RegionInfo.class, TableDescriptor.class)
          .newInstance(regions.conf, place.info, loading.table);
    } catch (ReflectiveOperationException e) {
      throw new IOException(e instanceof InvocationTargetException ? e.getCause() : e);
    }
    region.regions = regions;
    region.server = place.server;
    region.hasCoprocessors = place.hasCoprocessors;
    region.engine = new Engine(regions.door, place.server);
    region.settings = loading.conf;
    region.largestCell = loading.conf.getLong(HBASE_MAX_CELL_SIZE_KEY, DEFAULT_MAX_CELL_SIZE);
    region.specifier =
        RequestConverter.buildRegionSpecifier(RegionSpecifier.RegionSpecifierType.REGION_NAME, place.info.getRegionName());
    return View.attach(HRegion.class, region, new RegionView(regions.lab, place.info));
  }

  // ---- Opening and closing ----

  void open() throws IOException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    RegionServerServices services = View.of(RegionServerServices.class, new RegionServer(regions, server));
    try {
      // Unlike a field, a captured variable is set before the constructor loads the coprocessors.
      LabRegion region = this;
      super.setCoprocessorHost(new RegionCoprocessorHost(this, services, settings) {
        @Override
        public RegionCoprocessorEnvironment checkAndLoadInstance(Class<?> type, int priority, Configuration conf)
            throws IOException {
          return region.admit(super.checkAndLoadInstance(type, priority, conf));
        }
      });
    } finally {
      Thread.currentThread().setContextClassLoader(loader); // HBase's host changes it
    }
    if (refusal != null) {
      throw refusal;
    }
    getCoprocessorHost().preOpen();
    open = true;
    getCoprocessorHost().postOpen();
  }

  /** A coprocessor's hooks are known only once it has started, since it may make its observer then. */
  private RegionCoprocessorEnvironment admit(RegionCoprocessorEnvironment environment) throws IOException {
    if (environment == null) {
      return null;
    }
    RegionCoprocessor coprocessor = environment.getInstance();
    try {
      for (Optional<?> observer : Arrays.asList(coprocessor.getRegionObserver(), coprocessor.getBulkLoadObserver())) {
        if (observer.isPresent()) {
          hooks.addAll(Hooks.of(observer.get().getClass()));
        }
      }
    } catch (DoNotRetryIOException e) {
      if (open) {
        throw e;
      }
      refusal = e; // the host would only log it, or abort
    }
    holdEveryCall();
    return environment;
  }

  /** The door knows nothing of a lock that a test takes, or of a coprocessor that it loads into an open region. */
  private void holdEveryCall() {
    if (!hasCoprocessors) {
      regions.door.widen(Door.Reach.EVERY_TABLE);
    }
  }

  /** HBase calls preClose twice, unless the whole server stops. */
  void warnOfClosing(boolean serverStops) {
    try {
      if (open && !warned.getAndSet(true)) {
        getCoprocessorHost().preClose(false);
        if (!serverStops) {
          getCoprocessorHost().preClose(false);
        }
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("A coprocessor of {} failed in preClose", this, e);
    }
  }

  /** It does not wait for the hooks that are running. Their next use of the region fails. */
  void shut() {
    warnOfClosing(false);
    try {
      if (!shut.getAndSet(true) && getCoprocessorHost() != null) {
        getCoprocessorHost().postClose(false); // and stop()
      }
    } catch (RuntimeException | Error e) { // HBase's host lets through whatever stop() throws
      LOG.warn("A coprocessor of {} failed in postClose or stop", this, e);
    }
  }

  boolean overrides(Pattern names) {
    return hooks.stream().anyMatch(hook -> names.matcher(hook).matches());
  }

  boolean overrides(String hook) {
    return hooks.contains(hook);
  }

  /** Lets the hooks see who calls. */
  <T> T serving(Call call, Work<T> work) throws IOException {
    RpcServer.setCurrentCall(View.of(RpcCall.class, call));
    try {
      return work.run();
    } finally {
      RpcServer.setCurrentCall(null);
    }
  }

  <T> T during(Operation operation, Work<T> work) throws IOException {
    return nested(() -> {
      startRegionOperation(operation);
      try {
        return work.run();
      } finally {
        closeRegionOperation(operation);
      }
    });
  }

  private <T> T nested(Work<T> work) throws IOException {
    int[] depth = DEPTH.get();
    try {
      if (++depth[0] > DEEPEST) {
        throw new DoNotRetryIOException("the coprocessors of " + this + " call back into a region without end");
      }
      return work.run();
    } finally {
      depth[0]--;
    }
  }

  @Override
  public void startRegionOperation() throws IOException {
    startRegionOperation(Operation.ANY);
  }

  @Override
  public void startRegionOperation(Operation operation) throws IOException {
    if (isClosed() || !open) {
      throw new NotServingRegionException(this + (open ? " is closed" : " is not open yet"));
    }
    try {
      getCoprocessorHost().postStartRegionOperation(operation);
    } catch (IOException e) {
      throw new IOException(e); // as HBase wraps it
    }
  }

  @Override
  public void closeRegionOperation() throws IOException {
    closeRegionOperation(Operation.ANY);
  }

  @Override
  public void closeRegionOperation(Operation operation) throws IOException {
    if (!isClosed()) {
      getCoprocessorHost().postCloseRegionOperation(operation);
    }
  }

  // ---- Reads ----

  boolean isReplica() {
    return getRegionInfo().getReplicaId() > 0;
  }

  void checkRowIsHere(byte[] row) throws WrongRegionException {
    if (!getRegionInfo().containsRow(row)) {
      throw new WrongRegionException("row " + Bytes.toStringBinary(row) + " is outside region " + this);
    }
  }

  @Override
  public void checkFamilies(Collection<byte[]> families) throws NoSuchColumnFamilyException {
    for (byte[] family : families) {
      if (family == null || !getTableDescriptor().hasColumnFamily(family)) {
        throw new NoSuchColumnFamilyException("Column family " + Bytes.toString(family) + " does not exist in region "
            + this + " in table " + getTableDescriptor());
      }
    }
  }

  @Override
  public Result get(Get get) throws IOException {
    return get(get, Door.Caller.REGION);
  }

  Result get(Get get, Door.Caller caller) throws IOException {
    checkRowIsHere(get.getRow());
    checkFamilies(get.familySet());
    if (!get.hasFamilies()) {
      getTableDescriptor().getColumnFamilyNames().forEach(get::addFamily);
    }
    return hookedGet(get, caller);
  }

  private Result hookedGet(Get get, Door.Caller caller) throws IOException {
    return nested(() -> {
      List<Cell> cells = new ArrayList<>();
      Result read = null;
      if (!getCoprocessorHost().preGet(get, cells)) {
        read = readRow(get, caller);
        cells.addAll(cellsOf(read));
        getCoprocessorHost().postGet(get, cells);
      }
      Result result = Result.create(cells, get.isCheckExistenceOnly() ? (Boolean) !cells.isEmpty() : null, isReplica());
      if (HAS_QUERY_METRICS && read != null) {
        result.setMetrics(read.getMetrics());
      }
      return result;
    });
  }

  @Override
  public List<Cell> get(Get get, boolean withCoprocessor) throws IOException {
    return cellsOf(withCoprocessor ? hookedGet(get, Door.Caller.REGION) : readRow(get, Door.Caller.REGION));
  }

  static List<Cell> cellsOf(Result result) {
    return result == null || result.isEmpty() ? new ArrayList<>() : new ArrayList<>(Arrays.asList(result.rawCells()));
  }

  /** Past the hooks of a get. HBase opens a scanner for it and reads once, which are two operations. */
  Result readRow(Get get, Door.Caller caller) throws IOException {
    during(Operation.SCAN, () -> null);
    ClientProtos.Get.Builder message =
        ProtobufUtil.toGet(new Get(get).setFilter(null).setCheckExistenceOnly(false)).toBuilder();
    Engine.Reply<GetResponse> reply = during(Operation.SCAN, () -> LiveFilter.lend(get.getFilter(), filter -> {
      GetRequest request =
          GetRequest.newBuilder().setRegion(specifier).setGet(filter == null ? message : message.setFilter(filter)).build();
      return engine.read("Get", request, GetResponse.parser(), caller, 0);
    }));
    Result result = Result.create(reply.cells);
    if (HAS_QUERY_METRICS && reply.message.getResult().hasMetrics()) {
      result.setMetrics(ProtobufUtil.toQueryMetrics(reply.message.getResult().getMetrics()));
    }
    return result;
  }

  @Override
  public RegionScannerImpl getScanner(Scan scan) throws IOException {
    return scanner(scan).view;
  }

  @Override
  public RegionScannerImpl getScanner(Scan scan, List<KeyValueScanner> additional) throws IOException {
    if (additional != null && !additional.isEmpty()) {
      throw View.lacks("Region.getScanner with additional scanners", "wrap the scanner, and merge their cells there");
    }
    return getScanner(scan);
  }

  LabScanner scanner(Scan scan) throws IOException {
    return during(Operation.SCAN, () -> {
      checkFamilies(scan.getFamilyMap().keySet());
      if (!scan.hasFamilies()) {
        getTableDescriptor().getColumnFamilyNames().forEach(scan::addFamily);
      }
      return new LabScanner(this, scan);
    });
  }

  // ---- Writes ----

  private Writes own() {
    return own(HConstants.NO_NONCE, HConstants.NO_NONCE);
  }

  private Writes own(long nonceGroup, long nonce) {
    return new Writes(this, Door.Caller.REGION, nonceGroup, nonce);
  }

  @Override
  public void put(Put put) throws IOException {
    own().one(put);
  }

  @Override
  public void delete(Delete delete) throws IOException {
    own().one(delete);
  }

  @Override
  public Result increment(Increment increment) throws IOException {
    return own().one(increment);
  }

  @Override
  public Result increment(Increment increment, long nonceGroup, long nonce) throws IOException {
    return own(nonceGroup, nonce).one(increment);
  }

  @Override
  public Result append(Append append) throws IOException {
    return own().one(append);
  }

  @Override
  public Result append(Append append, long nonceGroup, long nonce) throws IOException {
    return own(nonceGroup, nonce).one(append);
  }

  @Override
  public OperationStatus[] batchMutate(Mutation[] mutations) throws IOException {
    return own().batch(mutations, Arrays.stream(mutations).anyMatch(Batch::isDelta));
  }

  @Override
  public OperationStatus[] batchMutate(Mutation[] mutations, boolean atomic, long nonceGroup, long nonce)
      throws IOException {
    return own(nonceGroup, nonce).batch(mutations, atomic);
  }

  @Override
  public Result mutateRow(RowMutations mutations) throws IOException {
    return own().together(mutations.getMutations());
  }

  @Override
  public void mutateRowsWithLocks(Collection<Mutation> mutations, Collection<byte[]> rowsToLock, long nonceGroup,
      long nonce) throws IOException {
    new Batch(own(nonceGroup, nonce), mutations.toArray(new Mutation[0]), true).locking(rowsToLock).run();
  }

  @Override
  public CheckAndMutateResult checkAndMutate(CheckAndMutate change) throws IOException {
    return own().checked(change);
  }

  // HBase's own code turns each of these into the call above.

  @Override
  public boolean checkAndMutate(byte[] row, byte[] family, byte[] qualifier, CompareOperator op,
      ByteArrayComparable comparator, TimeRange times, Mutation mutation) throws IOException {
    return super.checkAndMutate(row, family, qualifier, op, comparator, times, mutation);
  }

  @Override
  public boolean checkAndMutate(byte[] row, Filter filter, TimeRange times, Mutation mutation) throws IOException {
    return super.checkAndMutate(row, filter, times, mutation);
  }

  @Override
  public boolean checkAndRowMutate(byte[] row, byte[] family, byte[] qualifier, CompareOperator op,
      ByteArrayComparable comparator, TimeRange times, RowMutations mutations) throws IOException {
    return super.checkAndRowMutate(row, family, qualifier, op, comparator, times, mutations);
  }

  @Override
  public boolean checkAndRowMutate(byte[] row, Filter filter, TimeRange times, RowMutations mutations)
      throws IOException {
    return super.checkAndRowMutate(row, filter, times, mutations);
  }

  @Override
  public long getCheckAndMutateChecksPassed() {
    return checksPassed.sum();
  }

  @Override
  public long getCheckAndMutateChecksFailed() {
    return checksFailed.sum();
  }

  @Override
  public RowLock getRowLock(byte[] row) throws IOException {
    return getRowLock(row, false);
  }

  @Override
  public RowLock getRowLock(byte[] row, boolean shared) throws IOException {
    holdEveryCall();
    return lock(row, shared);
  }

  RowLock lock(byte[] row, boolean shared) throws IOException {
    checkRowIsHere(row);
    return getRowLockInternal(row, shared, null);
  }

  // ---- HBase's own code, which needs no stores ----

  @Override
  protected RowLock getRowLockInternal(byte[] row, boolean shared, RowLock previous) throws IOException {
    return super.getRowLockInternal(row, shared, previous);
  }

  @Override
  public RegionCoprocessorHost getCoprocessorHost() {
    return super.getCoprocessorHost();
  }

  @Override
  public boolean registerService(Service service) {
    return super.registerService(service);
  }

  @Override
  public com.google.protobuf.Message execService(RpcController controller, ClientProtos.CoprocessorServiceCall call)
      throws IOException {
    return super.execService(controller, call);
  }

  @Override
  public void checkTimestamps(Map<byte[], List<Cell>> cells, long now) throws FailedSanityCheckException {
    super.checkTimestamps(cells, now);
  }

  @Override
  public RegionInfo getRegionInfo() {
    return super.getRegionInfo();
  }

  @Override
  public TableDescriptor getTableDescriptor() {
    return super.getTableDescriptor();
  }

  @Override
  public Configuration getReadOnlyConfiguration() {
    return super.getReadOnlyConfiguration();
  }

  @Override
  public CellComparator getCellComparator() {
    return super.getCellComparator();
  }

  @Override
  public boolean isLoadingCfsOnDemandDefault() {
    return super.isLoadingCfsOnDemandDefault();
  }

  @Override
  public int getMinBlockSizeBytes() {
    return super.getMinBlockSizeBytes();
  }

  @Override
  public boolean isReadOnly() {
    return getTableDescriptor().isReadOnly();
  }

  @Override
  public boolean isClosed() {
    return shut.get();
  }

  @Override
  public boolean isClosing() {
    return isClosed();
  }

  @Override
  public boolean isAvailable() {
    return !isClosed();
  }

  @Override
  public String toString() {
    return getRegionInfo().getRegionNameAsString();
  }
}
