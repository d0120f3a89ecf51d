package scanlab;

import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/**
 * An empty HBase inside this JVM, for the stock client, and the controls that a test has over it. Any thread
 * may use it. Once it is closed, every method but {@link #close} throws IllegalStateException.
 */
public final class ScanLab implements AutoCloseable {
  private static final String NO_COUNTERS = "it keeps no counters by table and traffic; use ScanMetrics";
  private static final String NO_CACHE = "it does not show what its cache holds";
  private static final String NO_CLOCK = "its clock cannot be read or set";
  private static final String NO_FAULTS = "it cannot be made to fail";
  private static final String NO_SCANS = "it neither lists nor explains its scans";
  private static final String NO_SERVERS = "its servers have no numbers; use Admin";
  private static final String NO_SHAKING = "it cannot be shaken";

  private final Configuration conf;
  /** One of these two is null. */
  private final NativeServer server;
  private final RealCluster cluster;
  private Connection connection;
  /** Read without the lock, whose holder may be waiting for a filter. */
  private volatile boolean closed;

  private ScanLab(Configuration conf, NativeServer server, RealCluster cluster) {
    this.conf = conf;
    this.server = server;
    this.cluster = cluster;
  }

  public static ScanLab start() throws IOException {
    return start(Settings.parse());
  }

  /** Each setting is "key=value", with a key of hbase-site.xml. Both the server and its clients get them. */
  public static ScanLab start(String... settings) throws IOException {
    return start(Settings.parse(settings));
  }

  /**
   * Takes the settings from a copy of {@code base}. Custom filters come from its class loader, which is by
   * default the context class loader of the thread that made it.
   */
  public static ScanLab start(Configuration base) throws IOException {
    Configuration conf = new Configuration(Objects.requireNonNull(base, "configuration"));
    NativeServer server = new NativeServer(Settings.forServer(conf), conf.getClassLoader(), null);
    try {
      int rpcPort = server.listen(NativeServer.RPC_DOOR, 0);
      Settings.pointAtServer(conf, rpcPort, server.listen(NativeServer.ZOOKEEPER_DOOR, 0));
      Settings.pointAtSnapshots(conf, server);
    } catch (IOException | RuntimeException | Error e) {
      server.close();
      throw e;
    }
    return on(server, conf);
  }

  /** Takes a server whose doors are open, and closes it on failure. */
  static ScanLab on(NativeServer server, Configuration conf) throws IOException {
    ScanLab lab = new ScanLab(conf, server, null);
    try {
      server.startHost(lab, conf);
    } catch (IOException | RuntimeException | Error e) {
      lab.close();
      throw e;
    }
    return lab;
  }

  /**
   * Uses the real cluster whose ZooKeeper is at {@code HOST[,HOST...]:PORT[:/PARENT]}. A control that it lacks
   * throws {@link NotOnClusterException}. Closing drops the tables, snapshots and namespaces that clients with
   * this configuration have created.
   */
  public static ScanLab connect(String address, Configuration base) {
    Configuration conf = new Configuration(Objects.requireNonNull(base, "configuration"));
    return new ScanLab(conf, null, new RealCluster(Objects.requireNonNull(address, "address"), conf));
  }

  // ---- Clients ----

  /** For ConnectionFactory or a MapReduce job. Each call returns the same object, which may be changed. */
  public Configuration configuration() {
    requireOpen();
    return conf;
  }

  /** A connection that is closed with the server. If the caller closes it, the next call makes another. */
  public Connection connection() throws IOException {
    if (server != null && server.onOwnThread()) {
      throw new IllegalStateException("a filter cannot use a client of the server that runs it");
    }
    synchronized (this) {
      requireOpen();
      if (connection == null || connection.isClosed()) {
        connection = ConnectionFactory.createConnection(conf);
      }
      return connection;
    }
  }

  // ---- Tables. Each of these is finished on return. ----

  /** A table of one region, whose families have HBase's defaults. */
  public Table createTable(TableName table, String... families) throws IOException {
    TableDescriptorBuilder descriptor = TableDescriptorBuilder.newBuilder(Objects.requireNonNull(table, "table"));
    for (String family : families) {
      descriptor.setColumnFamily(ColumnFamilyDescriptorBuilder.of(family));
    }
    try (Admin admin = connection().getAdmin()) {
      admin.createTable(descriptor.build());
    }
    return connection().getTable(table);
  }

  public void flush(TableName table) throws IOException {
    if (server != null) {
      new Step("flush", table).run(server);
      return;
    }
    try (Admin admin = connection().getAdmin()) {
      admin.flush(table);
    }
  }

  public void majorCompact(TableName table) throws IOException {
    run(new Step("major_compact", table), "it compacts in the background; use Admin, and wait");
  }

  /** Splits the region that holds the row, there. */
  public void split(TableName table, byte[] row) throws IOException {
    run(new Step("split", table).with("row", Bytes.toStringBinary(Objects.requireNonNull(row, "row"))),
        "it splits in the background; use Admin, and wait");
  }

  /** Merges the region that holds the row with the next one. Compact a region that was just split or merged first. */
  public void merge(TableName table, byte[] row) throws IOException {
    run(new Step("merge", table).with("row", Bytes.toStringBinary(Objects.requireNonNull(row, "row"))),
        "it merges in the background; use Admin, and wait");
  }

  // ---- Region servers, numbered from 0. The setting scanlab.servers says how many start. ----

  /** The name of each by its number, the stopped ones too. Admin takes these to move regions. */
  public List<ServerName> servers() throws IOException {
    return Step.list(run(new Step("servers"), NO_SERVERS), "servers",
        each -> ServerName.valueOf(each.getAsJsonObject().get("name").getAsString()));
  }

  /** The server of the region that holds the row, or -1 if that is closed. */
  public int serverOf(TableName table, byte[] row) throws IOException {
    JsonObject region = run(onRow("locate", table, row), NO_SERVERS).getAsJsonArray("regions").get(0).getAsJsonObject();
    return region.has("server") ? region.get("server").getAsInt() : -1;
  }

  /** Flushes the region that holds the row, and opens it on that server. */
  public void move(TableName table, byte[] row, int server) throws IOException {
    run(onRow("move", table, row).with("server", server), NO_SERVERS);
  }

  /** Its regions go to the others, and its cache and scanners are lost. */
  public void stopServer(int server) throws IOException {
    run(new Step("stop_server").with("server", server), NO_SERVERS);
  }

  /** The same without warning: clients find their connections closed. No cell is lost. */
  public void crashServer(int server) throws IOException {
    run(new Step("stop_server").with("server", server).with("crash", true), NO_SERVERS);
  }

  /** Starts a stopped server again, on its old port. */
  public void startServer(int server) throws IOException {
    run(new Step("start_server").with("server", server), NO_SERVERS);
  }

  /** Starts one more, and returns its number. */
  public int addServer() throws IOException {
    return (int) Step.number(run(new Step("start_server"), NO_SERVERS), "server");
  }

  /** One region server's share of {@link #counters(Traffic)}. */
  public Counters serverCounters(int server, Traffic traffic) throws IOException {
    return counters(new Step("counters").with("server", server), traffic);
  }

  private static Step onRow(String op, TableName table, byte[] row) {
    return new Step(op, table).with("row", Bytes.toStringBinary(Objects.requireNonNull(row, "row")));
  }

  // ---- Snapshots. Admin takes, clones, restores and deletes them. ----

  /**
   * Lists a snapshot that HBase has exported to a local folder, which is only ever read.
   *
   * @param without attributes to leave out of its schema
   */
  public void openSnapshot(String name, Path folder, String... without) throws IOException {
    run(new Step("open_snapshot").with("snapshot", name).with("folder", folder.toString())
        .with("without", without), "ExportSnapshot carries a snapshot there");
  }

  /** What HBase's own readers of snapshots take for hbase.rootdir. */
  public Path snapshotRoot() throws IOException {
    return local("its root directory is in its own configuration").snapshotRoot();
  }

  // ---- Counters and the cache ----

  /** The whole server's, for all traffic. */
  public Counters counters() throws IOException {
    return counters(Traffic.ALL);
  }

  public Counters counters(Traffic traffic) throws IOException {
    return counters(new Step("counters"), traffic);
  }

  public Counters counters(TableName table) throws IOException {
    return counters(table, Traffic.ALL);
  }

  public Counters counters(TableName table, Traffic traffic) throws IOException {
    return counters(new Step("counters", table), traffic);
  }

  private Counters counters(Step step, Traffic traffic) throws IOException {
    String key = Objects.requireNonNull(traffic, "traffic").name().toLowerCase(Locale.ROOT);
    return new Counters(run(step, NO_COUNTERS).getAsJsonObject("counters").getAsJsonObject(key));
  }

  /** Zeroes the server's counters, every table's, and the record of who evicted whom. */
  public void resetCounters() throws IOException {
    run(new Step("counters").with("reset", true), NO_COUNTERS);
    run(new Step("evictions").with("reset", true), NO_COUNTERS);
  }

  public CacheSnapshot cache() throws IOException {
    return new CacheSnapshot(Step.number(run(new Step("describe_cache"), NO_CACHE), "capacity"),
        run(new Step("cache_contents"), NO_CACHE).getAsJsonArray("contents"),
        run(new Step("evictions"), NO_CACHE).getAsJsonArray("evictions"));
  }

  /** Returns how many of the table's blocks left the cache. */
  public long clearBlockCache(TableName table) throws IOException {
    if (server != null) {
      return Step.number(new Step("clear_block_cache", table).run(server), "count");
    }
    try (Admin admin = connection().getAdmin()) {
      return admin.clearBlockCache(table).getEvictedBlocks();
    }
  }

  // ---- The clock, which stamps and expires cells. It runs until it is frozen. ----

  public Instant now() throws IOException {
    return Instant.ofEpochMilli(Step.number(run(new Step("clock"), NO_CLOCK), "now"));
  }

  /** Writes then share a timestamp, so that a delete hides a later put. */
  public void freezeClock(Instant time) throws IOException {
    run(new Step("clock").with("set", time.toEpochMilli()), NO_CLOCK);
  }

  public void advanceClock(Duration by) throws IOException {
    run(new Step("clock").with("advance", by.toMillis()), NO_CLOCK);
  }

  /** Lets the clock run on from where it stands. */
  public void runClock() throws IOException {
    run(new Step("clock").with("running", true), NO_CLOCK);
  }

  // ---- Faults and shaking ----

  public void armFault(TableName table, Fault fault) throws IOException {
    run(fault.step(table), NO_FAULTS);
  }

  public void clearFaults(TableName table) throws IOException {
    run(new Step("clear_faults", table), NO_FAULTS);
  }

  /** Lets every scanner's lease lapse. */
  public void expireScanners() throws IOException {
    run(new Step("expire_scanners"), NO_FAULTS);
  }

  /** From now on, scans meet the events that this seed chooses. See {@link Shaken}. */
  public void shake(long seed) throws IOException {
    run(new Step("shake").with("seed", seed), NO_SHAKING);
  }

  public void stopShaking() throws IOException {
    run(new Step("shake").with("stop", true), NO_SHAKING);
  }

  /** What shaking has done so far, a sentence for each event. */
  public List<String> shakeEvents() throws IOException {
    JsonObject answer = run(new Step("shake"), NO_SHAKING);
    List<String> events = Step.list(answer, "events", JsonElement::getAsString);
    long omitted = Step.number(answer, "omitted");
    if (omitted > 0) {
      events.add("And " + omitted + " more.");
    }
    return events;
  }

  // ---- What scans did ----

  /** Whether scans that begin from now on get {@link ScanReport#explanation}. It changes no counter. */
  public void explainScans(boolean on) throws IOException {
    run(new Step("explain").with("on", on), NO_SCANS);
  }

  /**
   * Watches the gets and scans that begin before the result is closed. Closing it writes a page that plays the latest 50
   * back step by step. It changes no result or counter.
   */
  public Closeable watch(Path page) throws IOException {
    Objects.requireNonNull(page, "page");
    run(new Step("watch").with("on", true), NO_SCANS);
    return () -> {
      String html = run(new Step("watch").with("on", false), NO_SCANS).get("page").getAsString();
      Files.write(page, html.getBytes(StandardCharsets.UTF_8));
    };
  }

  /** The open scans and the latest finished ones, oldest first. */
  public List<ScanReport> scans() throws IOException {
    return Step.list(run(new Step("scans"), NO_SCANS), "scans", scan -> new ScanReport(scan.getAsJsonObject()));
  }

  /** The distinct warnings of every scan so far. */
  public List<ScanWarning> warnings() throws IOException {
    return ScanWarning.listedIn(run(new Step("warnings"), NO_SCANS), null);
  }

  /** Throws an AssertionError that lists the warnings, if there are any. */
  public void assertNoWarnings() throws IOException {
    List<ScanWarning> warnings = warnings();
    if (!warnings.isEmpty()) {
      throw new AssertionError(
          warnings.stream().map(String::valueOf).collect(Collectors.joining("\n  ", "scans had warnings:\n  ", "")));
    }
  }

  // ---- Anything else ----

  /** Runs a step of docs/reference/scenarios.md and returns its answer, both in JSON. A step that is refused throws. */
  public String step(String json) throws IOException {
    return local("it takes no scenario steps").step(Objects.requireNonNull(json, "step"));
  }

  /** Closes {@link #connection}, stops the server and removes its files. Closing again does nothing. */
  @Override
  public void close() throws IOException {
    if (server != null && server.insideFilter()) {
      throw new IllegalStateException("a filter cannot close the server that runs it");
    }
    if (server != null && server.host() != null) {
      server.host().stop();
    }
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    Closeable backend = server != null ? server : cluster;
    try {
      if (connection != null) {
        connection.close();
      }
    } finally {
      backend.close();
    }
  }

  HostDoor host() {
    return local("it has no region in this JVM").host();
  }

  private JsonObject run(Step step, String whyNotOnCluster) throws IOException {
    return step.run(local(whyNotOnCluster));
  }

  private NativeServer local(String whyNotOnCluster) {
    requireOpen();
    if (server == null) {
      throw new NotOnClusterException(whyNotOnCluster);
    }
    return server;
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException(NativeServer.CLOSED);
    }
  }
}
