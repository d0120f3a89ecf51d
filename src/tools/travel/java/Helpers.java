import java.io.IOException;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.CallQueueTooBigException;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NotServingRegionException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Append;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.CheckAndMutateResult;
import org.apache.hadoop.hbase.client.ClientScanner;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.MetricsConnection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.RetriesExhaustedException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.client.Row;
import org.apache.hadoop.hbase.client.RowMutations;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.SnapshotType;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.exceptions.ConnectionClosedException;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.BinaryComponentComparator;
import org.apache.hadoop.hbase.filter.BinaryPrefixComparator;
import org.apache.hadoop.hbase.filter.BitComparator;
import org.apache.hadoop.hbase.filter.ColumnCountGetFilter;
import org.apache.hadoop.hbase.filter.ColumnPaginationFilter;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.ColumnRangeFilter;
import org.apache.hadoop.hbase.filter.ColumnValueFilter;
import org.apache.hadoop.hbase.filter.DependentColumnFilter;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.FuzzyRowFilter;
import org.apache.hadoop.hbase.filter.InclusiveStopFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.LongComparator;
import org.apache.hadoop.hbase.filter.MultiRowRangeFilter;
import org.apache.hadoop.hbase.filter.MultipleColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.NullComparator;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.ParseFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RandomRowFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.SubstringComparator;
import org.apache.hadoop.hbase.filter.TimestampsFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.ipc.HBaseRpcController;
import org.apache.hadoop.hbase.ipc.NettyRpcClient;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.ClientService;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.ScanRequest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.ClientProtos.ScanResponse;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;
import org.apache.hbase.thirdparty.com.google.protobuf.BlockingRpcChannel;
import org.apache.hbase.thirdparty.com.google.protobuf.Message;
import org.apache.hbase.thirdparty.com.google.protobuf.ServiceException;

/**
 * What printed steps call. A printed class gets only the members and imports that it uses, so each member stands between
 * blank lines, and the imports include all that a step can name.
 */
abstract class Helpers {
  Connection connection;

  Admin admin;

  CheckAndMutateResult outcome;

  final List<Row> gathered = new ArrayList<>();

  abstract TableName name(String table);

  abstract void assertEquals(String line, Object expected, Object actual);

  Table table(String table) throws IOException {
    return connection.getTable(name(table));
  }

  static byte[] bytes(String escaped) {
    return Bytes.toBytesBinary(escaped);
  }

  static List<Result> scan(Table table, Scan scan) throws IOException {
    try (ResultScanner scanner = table.getScanner(scan)) {
      return next(scanner);
    }
  }

  static List<Result> next(ResultScanner scanner) throws IOException {
    return next(scanner, Long.MAX_VALUE);
  }

  static List<Result> next(ResultScanner scanner, long count) throws IOException {
    List<Result> results = new ArrayList<>();
    for (Result result; results.size() < count && (result = scanner.next()) != null;) {
      results.add(result);
    }
    return results;
  }

  /** One result, and then only those that the client already holds. */
  static List<Result> fetchOnce(ResultScanner scanner, long most) throws IOException {
    List<Result> results = next(scanner, Math.min(1, most));
    results.addAll(next(scanner, Math.min(((ClientScanner) scanner).getCacheCount(), most - 1)));
    return results;
  }

  static List<Result> found(Result result) {
    return result == null || result.isEmpty() ? Arrays.asList() : Arrays.asList(result);
  }

  interface GetOfRow {
    Get of(byte[] row) throws IOException;
  }

  static List<Result> get(Table table, GetOfRow get, String... rows) throws IOException {
    List<Result> results = new ArrayList<>();
    for (String row : rows) {
      results.addAll(found(table.get(get.of(bytes(row)))));
    }
    return results;
  }

  static List<Boolean> exists(Table table, GetOfRow get, String... rows) throws IOException {
    List<Boolean> answers = new ArrayList<>();
    for (String row : rows) {
      answers.add(table.exists(get.of(bytes(row))));
    }
    return answers;
  }

  static SingleColumnValueFilter withFlags(SingleColumnValueFilter filter,
    boolean filterIfMissing, boolean latestVersionOnly) {
    filter.setFilterIfMissing(filterIfMissing);
    filter.setLatestVersionOnly(latestVersionOnly);
    return filter;
  }

  static void batch(Table table, Row... mutations) throws Exception {
    table.batch(Arrays.asList(mutations), new Object[mutations.length]);
  }

  Row[] takeGathered() {
    Row[] mutations = gathered.toArray(new Row[0]);
    gathered.clear();
    return mutations;
  }

  /** A key is the prefix and a number. A value is its key, repeated. */
  static void load(Table table, byte[] prefix, long from, int rows, int valueBytes,
    long timestamp, String... columns) throws Exception {
    List<Put> puts = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      byte[] key = Bytes.add(prefix, bytes(String.format(Locale.ROOT, "%08d", from + i)));
      byte[] value = new byte[valueBytes];
      for (int at = 0; at < valueBytes; at++) {
        value[at] = key[at % key.length];
      }
      Put put = new Put(key);
      for (String column : columns) {
        String[] parts = column.split(":", 2);
        put.addColumn(bytes(parts[0]), bytes(parts.length > 1 ? parts[1] : ""), timestamp, value);
      }
      puts.add(put);
      if (puts.size() == 100 || i == rows - 1) {
        batch(table, puts.toArray(new Row[0]));
        puts.clear();
      }
    }
  }

  void reopen(TableName table) throws IOException {
    admin.disableTable(table);
    admin.enableTable(table);
  }

  RegionInfo region(TableName table, byte[] row) throws IOException {
    return connection.getRegionLocator(table).getRegionLocation(row, true).getRegion();
  }

  List<String> regions(TableName table) throws IOException {
    return connection.getRegionLocator(table).getAllRegionLocations().stream()
      .filter(location -> location.getRegion().getReplicaId() == 0)
      .map(location -> Bytes.toStringBinary(location.getRegion().getStartKey()))
      .collect(Collectors.toList());
  }

  /** Where there is only one server, the region closes and opens again on it. */
  void move(RegionInfo region) throws IOException {
    if (admin.getRegionServers().size() > 1) {
      admin.move(region.getEncodedNameAsBytes());
    } else {
      admin.unassign(region.getRegionName());
      admin.assign(region.getRegionName());
    }
  }

  /** Splits at the row; or without one, each region that has a middle. */
  void split(TableName table, byte[]... row) throws Exception {
    if (!admin.isTableEnabled(table)) {
      throw new TableNotEnabledException(table);
    }
    List<RegionInfo> regions =
      row.length > 0 ? Arrays.asList(region(table, row[0])) : admin.getRegions(table);
    int refused = 0;
    for (RegionInfo region : regions) {
      try {
        admin.splitRegionAsync(region.getRegionName(), row.length > 0 ? row[0] : null).get();
      } catch (ExecutionException | DoNotRetryIOException e) {
        if (++refused == regions.size()) {
          throw e;
        }
      } finally {
        connection.clearRegionLocationCache();
      }
    }
  }

  void merge(TableName table, byte[] row, int count) throws Exception {
    byte[][] names = new byte[count][];
    for (int i = 0; i < count; i++) {
      RegionInfo region = region(table, row);
      names[i] = region.getRegionName();
      row = region.getEndKey();
    }
    try {
      admin.mergeRegionsAsync(names, false).get();
    } finally {
      connection.clearRegionLocationCache();
    }
  }

  void assertResults(String line, List<Result> results, String... expected) {
    assertEquals(line, String.join("\n", expected),
      results.stream().map(this::describe).collect(Collectors.joining("\n")));
  }

  /** "row: family:qualifier/timestamp=value, ...", then "more" if the row may have more cells. */
  String describe(Result result) {
    List<String> parts = new ArrayList<>();
    for (Cell cell : result.isEmpty() ? new Cell[0] : result.rawCells()) {
      String rest = cell.getType() == Cell.Type.Put
        ? "=" + Bytes.toStringBinary(CellUtil.cloneValue(cell)) : " " + cell.getType();
      parts.add((Bytes.toStringBinary(CellUtil.cloneFamily(cell)) + ":"
        + Bytes.toStringBinary(CellUtil.cloneQualifier(cell)) + "/" + cell.getTimestamp() + rest)
        .replace(",", "\\x2C"));
    }
    if (result.mayHaveMoreCellsInRow()) {
      parts.add("more");
    }
    if (result.isCursor()) {
      parts.add("cursor");
    }
    byte[] row = result.isCursor() ? result.getCursor().getRow() : result.getRow();
    return Bytes.toStringBinary(row) + ": " + String.join(", ", parts);
  }

  void assertMetrics(String line, ResultScanner scanner, String... expected) {
    Map<String, Long> metrics = scanner.getScanMetrics().getMetricsMap(false);
    assertEquals(line, String.join("\n", expected), Arrays.stream(expected)
      .map(metric -> metric.split("=")[0]).map(name -> name + "=" + metrics.get(name))
      .collect(Collectors.joining("\n")));
  }

  interface Action {
    void run() throws Exception;
  }

  void assertError(String line, String expected, Action action) {
    assertEquals(line, expected, errorOf(action));
  }

  static String errorOf(Action action) {
    try {
      action.run();
      return "no error";
    } catch (Exception e) {
      return cause(e).getClass().getSimpleName();
    }
  }

  static Throwable cause(Exception e) {
    if (e instanceof RetriesExhaustedWithDetailsException) {
      return ((RetriesExhaustedWithDetailsException) e).getCause(0);
    }
    boolean wraps = e instanceof RetriesExhaustedException || e instanceof ExecutionException;
    return wraps && e.getCause() != null ? e.getCause() : e;
  }

  Connection connect(Configuration base, Class<?> rpcClient) throws IOException {
    Configuration conf = new Configuration(base);
    conf.set("hbase.rpc.client.impl", rpcClient.getName());
    conf.setInt("hbase.client.pause", 20);
    return ConnectionFactory.createConnection(conf);
  }

  /** The stock RPC client, which can make the servers forget its scanners without a long wait. */
  public static class LapsingClient extends NettyRpcClient {
    static final Map<Long, BlockingRpcChannel> OPEN = new ConcurrentHashMap<>();
    static final Set<Long> LOST = ConcurrentHashMap.newKeySet();

    public LapsingClient(Configuration conf, String cluster, SocketAddress local,
      MetricsConnection metrics, Map<String, byte[]> attributes) {
      super(conf, cluster, local, metrics, attributes);
    }

    static void loseLeases() {
      for (long id : OPEN.keySet()) {
        LOST.add(id);
        try {
          ClientService.newBlockingStub(OPEN.remove(id))
            .scan(null, ScanRequest.newBuilder().setScannerId(id).setCloseScanner(true).build());
        } catch (ServiceException e) {
          // It had gone already.
        }
      }
    }

    @Override
    public BlockingRpcChannel createBlockingRpcChannel(ServerName server, User user, int timeout) {
      BlockingRpcChannel channel = super.createBlockingRpcChannel(server, user, timeout);
      return (method, controller, request, prototype) -> {
        if (request instanceof ScanRequest && LOST.contains(((ScanRequest) request).getScannerId())) {
          // A server remembers a scanner that was closed, but not one whose lease has lapsed.
          ScanRequest call = (ScanRequest) request;
          request = call.toBuilder().setScannerId(~call.getScannerId()).build();
        }
        Message reply = channel.callBlockingMethod(method, controller, request, prototype);
        if (reply instanceof ScanResponse && ((ScanResponse) reply).getMoreResultsInRegion()) {
          OPEN.put(((ScanResponse) reply).getScannerId(), channel);
        }
        return reply;
      };
    }
  }

  /** It meets the table's scan call of this number, and if it is for always, each later one. */
  static class Fault {
    static final List<Fault> ARMED = new CopyOnWriteArrayList<>();
    final Admin admin;
    final TableName table;
    final String kind;
    final boolean always;
    long callsLeft;

    Fault(Admin admin, TableName table, String kind, long call, boolean always) {
      this.admin = admin;
      this.table = table;
      this.kind = kind;
      this.callsLeft = call;
      this.always = always;
    }

    /** Returns whether the reply is to be lost. */
    boolean meet(ScanRequest call, byte[] region) throws IOException {
      if (--callsLeft > 0 || (kind.equals("lease_lapsed") && !call.hasScannerId())) {
        return false;
      }
      if (!always) {
        ARMED.remove(this);
      }
      if (kind.equals("server_busy")) {
        throw new CallQueueTooBigException();
      } else if (kind.equals("lease_lapsed")) {
        LapsingClient.loseLeases();
      } else if (kind.equals("region_moved")) {
        admin.unassign(region);
        admin.assign(region);
        if (!call.hasScannerId()) {
          throw new NotServingRegionException(region);
        }
      }
      return kind.equals("reply_lost");
    }
  }

  /** The same client, with the armed faults between it and the server. */
  public static class FaultyClient extends LapsingClient {
    private final Map<Long, byte[]> regionsOfScanners = new ConcurrentHashMap<>();

    public FaultyClient(Configuration conf, String cluster, SocketAddress local,
      MetricsConnection metrics, Map<String, byte[]> attributes) {
      super(conf, cluster, local, metrics, attributes);
      Fault.ARMED.clear();
    }

    @Override
    public BlockingRpcChannel createBlockingRpcChannel(ServerName server, User user, int timeout) {
      BlockingRpcChannel channel = super.createBlockingRpcChannel(server, user, timeout);
      return (method, controller, request, prototype) -> {
        if (!(request instanceof ScanRequest) || ((ScanRequest) request).getNumberOfRows() == 0) {
          return channel.callBlockingMethod(method, controller, request, prototype);
        }
        ScanRequest call = (ScanRequest) request;
        byte[] region = regionsOfScanners.getOrDefault(call.getScannerId(),
          call.getRegion().getValue().toByteArray());
        boolean lost = false;
        try {
          for (Fault fault : Fault.ARMED) {
            lost |= fault.table.equals(((HBaseRpcController) controller).getTableName())
              && fault.meet(call, region);
          }
          if (lost) {
            errorOf(() -> channel.callBlockingMethod(method, controller, request, prototype));
            throw new ConnectionClosedException("the reply was lost");
          }
        } catch (IOException e) {
          throw new ServiceException(e);
        }
        Message reply = channel.callBlockingMethod(method, controller, request, prototype);
        regionsOfScanners.put(((ScanResponse) reply).getScannerId(), region);
        return reply;
      };
    }
  }
}
