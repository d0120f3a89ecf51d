import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Query;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** Turns steps into Scans and Gets, and what they return into answers. */
final class Reads {
  static Scan scan(JsonObject s) throws IOException {
    Scan scan = new Scan().setScanMetricsEnabled(true);
    if (s.has("prefix")) scan.setStartStopRowForPrefixScan(Json.bytes(s.get("prefix")));
    if (s.has("start")) scan.withStartRow(Json.bytes(s.get("start")), Json.flag(s, "start_inclusive", true));
    if (s.has("stop")) scan.withStopRow(Json.bytes(s.get("stop")), Json.flag(s, "stop_inclusive", false));
    for (JsonElement name : Json.list(s, "columns")) {
      byte[][] c = Json.column(name);
      if (c[1] == null) scan.addFamily(c[0]);
      else scan.addColumn(c[0], c[1]);
    }
    if (s.has("versions")) scan.readVersions(s.get("versions").getAsInt());
    if (s.has("time_range")) scan.setTimeRange(Json.range(s).getMin(), Json.range(s).getMax());
    select(scan, s);
    if (s.has("batch")) scan.setBatch(s.get("batch").getAsInt());
    if (s.has("caching")) scan.setCaching(s.get("caching").getAsInt());
    if (s.has("limit")) scan.setLimit(s.get("limit").getAsInt());
    if (s.has("max_result_size")) scan.setMaxResultSize(s.get("max_result_size").getAsLong());
    if (s.has("family_limit")) scan.setMaxResultsPerColumnFamily(s.get("family_limit").getAsInt());
    if (s.has("family_offset")) scan.setRowOffsetPerColumnFamily(s.get("family_offset").getAsInt());
    if (s.has("read_type")) scan.setReadType(Scan.ReadType.valueOf(s.get("read_type").getAsString()));
    return scan.setReversed(Json.flag(s, "reversed", false))
      .setNeedCursorResult(Json.flag(s, "need_cursor", false))
      .setRaw(Json.flag(s, "raw", false))
      .setAllowPartialResults(Json.flag(s, "allow_partial", false))
      .setCacheBlocks(Json.flag(s, "cache_blocks", true));
  }

  static Get get(JsonObject s, JsonElement row) throws IOException {
    Get get = new Get(Json.bytes(row)).setCacheBlocks(Json.flag(s, "cache_blocks", true));
    for (JsonElement name : Json.list(s, "columns")) {
      byte[][] c = Json.column(name);
      if (c[1] == null) get.addFamily(c[0]);
      else get.addColumn(c[0], c[1]);
    }
    if (s.has("versions")) get.readVersions(s.get("versions").getAsInt());
    if (s.has("time_range")) get.setTimeRange(Json.range(s).getMin(), Json.range(s).getMax());
    if (s.has("family_limit")) get.setMaxResultsPerColumnFamily(s.get("family_limit").getAsInt());
    if (s.has("family_offset")) get.setRowOffsetPerColumnFamily(s.get("family_offset").getAsInt());
    select(get, s);
    return get;
  }

  private static void select(Query query, JsonObject s) throws IOException {
    if (s.has("filter")) query.setFilter(Filters.build(s.get("filter")));
    if (s.has("load_on_demand")) query.setLoadColumnFamiliesOnDemand(s.get("load_on_demand").getAsBoolean());
    if (!s.has("family_time_ranges")) return;
    s.getAsJsonObject("family_time_ranges").asMap().forEach((family, range) -> query.setColumnFamilyTimeRange(
      Bytes.toBytesBinary(family), range.getAsJsonArray().get(0).getAsLong(),
      range.getAsJsonArray().get(1).getAsLong()));
  }

  static void addResults(JsonObject answer, JsonObject step, List<Result> results) {
    answer.addProperty("count", results.size());
    if (Json.flag(step, "quiet", false)) {
      return;
    }
    JsonArray all = new JsonArray();
    for (Result result : results) {
      JsonObject one = new JsonObject();
      JsonArray cells = new JsonArray();
      one.addProperty("row", Json.text(result.isCursor() ? result.getCursor().getRow() : result.getRow()));
      if (!result.isEmpty()) result.listCells().forEach(cell -> cells.add(describe(cell)));
      one.add("cells", cells);
      if (result.mayHaveMoreCellsInRow()) one.addProperty("more", true);
      if (result.isCursor()) one.addProperty("cursor", true);
      all.add(one);
    }
    answer.add("results", all);
  }

  /** Every non-zero ScanMetrics counter that depends on neither time nor host names. */
  static void addMetrics(JsonObject answer, ResultScanner scanner) {
    JsonObject metrics = new JsonObject();
    new TreeMap<>(scanner.getScanMetrics().getMetricsMap()).forEach((name, value) -> {
      if (value != 0 && !name.matches(".*(TIME|MILLIS|REMOTE).*")) metrics.addProperty(name, value);
    });
    answer.add("metrics", metrics);
  }

  private static JsonArray describe(Cell cell) {
    JsonArray a = new JsonArray();
    a.add(Json.text(CellUtil.cloneFamily(cell)) + ":" + Json.text(CellUtil.cloneQualifier(cell)));
    a.add(cell.getTimestamp());
    a.add(Json.text(CellUtil.cloneValue(cell)));
    if (cell.getType() != Cell.Type.Put) a.add(cell.getType().name());
    return a;
  }
}
