import java.io.IOException;
import java.util.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.*;

/** Turns steps into mutations. */
final class Writes {
  private static final int ROWS_PER_LOAD_BATCH = 100;
  private static final Map<String, CompareOperator> OPERATORS = Map.of("<", CompareOperator.LESS,
    "<=", CompareOperator.LESS_OR_EQUAL, "=", CompareOperator.EQUAL, "!=", CompareOperator.NOT_EQUAL,
    ">=", CompareOperator.GREATER_OR_EQUAL, ">", CompareOperator.GREATER);

  static Put put(JsonObject s) {
    Put put = new Put(Json.bytes(s.get("row")));
    for (JsonElement spec : Json.list(s, "cells")) {
      JsonArray cell = spec.getAsJsonArray();
      byte[][] column = Json.column(cell.get(0));
      put.addColumn(column[0], column[1], timestamp(cell.get(1)), Json.bytes(cell.get(2)));
    }
    return s.has("ttl") ? put.setTTL(s.get("ttl").getAsLong()) : put;
  }

  static Delete delete(JsonObject s) {
    Delete delete = new Delete(Json.bytes(s.get("row")), timestamp(s.get("ts")));
    for (JsonElement spec : Json.list(s, "marks")) {
      JsonArray mark = spec.getAsJsonArray();
      byte[][] column = Json.column(mark.get(0));
      long ts = timestamp(mark.get(1));
      switch (Cell.Type.valueOf(mark.get(2).getAsString())) {
        case Delete -> delete.addColumn(column[0], column[1], ts);
        case DeleteColumn -> delete.addColumns(column[0], column[1], ts);
        case DeleteFamily -> delete.addFamily(column[0], ts);
        case DeleteFamilyVersion -> delete.addFamilyVersion(column[0], ts);
        default -> throw new Unrecordable("the mark " + mark);
      }
    }
    return delete;
  }

  private static long timestamp(JsonElement ts) {
    return ts == null || ts.isJsonNull() ? HConstants.LATEST_TIMESTAMP : ts.getAsLong();
  }

  static void load(Table table, JsonObject s) throws Exception {
    int first = s.has("from") ? s.get("from").getAsInt() : 0;
    int rows = s.get("rows").getAsInt();
    int valueBytes = s.get("value_bytes").getAsInt();
    List<Put> batch = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      String key = s.get("prefix").getAsString() + String.format("%08d", first + i);
      byte[] value = Bytes.toBytes(key.repeat(valueBytes / key.length() + 1).substring(0, valueBytes));
      Put put = new Put(Bytes.toBytes(key));
      for (JsonElement name : Json.list(s, "columns")) {
        put.addColumn(Json.column(name)[0], Json.column(name)[1], timestamp(s.get("ts")), value);
      }
      batch.add(put);
      if (batch.size() == ROWS_PER_LOAD_BATCH || i == rows - 1) {
        table.batch(batch, new Object[batch.size()]);
        batch.clear();
      }
    }
  }

  static Increment increment(JsonObject s) throws IOException {
    Increment increment = new Increment(Json.bytes(s.get("row")));
    for (JsonElement spec : Json.list(s, "cells")) {
      byte[][] column = Json.column(spec.getAsJsonArray().get(0));
      increment.addColumn(column[0], column[1], spec.getAsJsonArray().get(1).getAsLong());
    }
    if (s.has("time_range")) increment.setTimeRange(Json.range(s).getMin(), Json.range(s).getMax());
    return s.has("ttl") ? increment.setTTL(s.get("ttl").getAsLong()) : increment;
  }

  static Append append(JsonObject s) {
    Append append = new Append(Json.bytes(s.get("row")));
    for (JsonElement spec : Json.list(s, "cells")) {
      byte[][] column = Json.column(spec.getAsJsonArray().get(0));
      append.addColumn(column[0], column[1], Json.bytes(spec.getAsJsonArray().get(1)));
    }
    if (s.has("time_range")) append.setTimeRange(Json.range(s).getMin(), Json.range(s).getMax());
    return s.has("ttl") ? append.setTTL(s.get("ttl").getAsLong()) : append;
  }

  /** One without a row takes the step's. */
  static List<Mutation> mutations(JsonObject s) throws IOException {
    List<Mutation> all = new ArrayList<>();
    for (JsonElement spec : Json.list(s, "mutations")) {
      JsonObject one = spec.getAsJsonObject().deepCopy();
      if (!one.has("row")) one.add("row", s.get("row"));
      all.add(switch (one.get("op").getAsString()) {
        case "put" -> put(one);
        case "delete" -> delete(one);
        case "increment" -> increment(one);
        case "append" -> append(one);
        default -> throw new Unrecordable("the mutation " + one);
      });
    }
    return all;
  }

  static CheckAndMutate conditional(JsonObject s) throws IOException {
    JsonObject test = s.getAsJsonObject("if");
    RowMutations mutations = RowMutations.of(mutations(s));
    var builder = CheckAndMutate.newBuilder(s.has("row") ? Json.bytes(s.get("row")) : mutations.getRow());
    if (test.has("time_range")) builder.timeRange(Json.range(test));
    if (test.has("filter")) return builder.ifMatches(Filters.build(test.get("filter"))).build(mutations);
    byte[][] column = Json.column(test.get("column"));
    CompareOperator operator = OPERATORS.get(test.has("compare") ? test.get("compare").getAsString() : "=");
    byte[] value = test.has("value") && !test.get("value").isJsonNull() ? Json.bytes(test.get("value")) : null;
    return builder.ifMatches(column[0], column[1], operator, value).build(mutations);
  }
}
