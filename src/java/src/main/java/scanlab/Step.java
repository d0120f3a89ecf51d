package scanlab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.hbase.thirdparty.com.google.gson.JsonParser;

/**
 * A scenario step being built. The JSON library is the one that comes with hbase-client. It is public for
 * scanlab-minicluster, and is no part of the API.
 */
public final class Step {
  private final JsonObject fields = new JsonObject();

  public Step(String op) {
    fields.addProperty("op", op);
  }

  public Step(String op, TableName table) {
    this(op);
    with("table", Objects.requireNonNull(table, "table").getNameAsString());
  }

  public Step with(String key, String value) {
    fields.addProperty(key, value);
    return this;
  }

  public Step with(String key, long value) {
    fields.addProperty(key, value);
    return this;
  }

  public Step with(String key, boolean value) {
    fields.addProperty(key, value);
    return this;
  }

  Step with(String key, List<byte[]> values) {
    JsonArray escaped = new JsonArray();
    values.forEach(value -> escaped.add(Bytes.toStringBinary(value)));
    fields.add(key, escaped);
    return this;
  }

  Step with(String key, String[] values) {
    JsonArray list = new JsonArray();
    for (String value : values) {
      list.add(value);
    }
    fields.add(key, list);
    return this;
  }

  Step withItems(String key, List<JsonElement> items) {
    JsonArray list = new JsonArray();
    items.forEach(list::add);
    fields.add(key, list);
    return this;
  }

  JsonObject run(NativeServer server) throws IOException {
    return parse(server.step(fields.toString()));
  }

  public JsonObject run(ScanLab lab) throws IOException {
    return parse(lab.step(fields.toString()));
  }

  @SuppressWarnings("deprecation") // the library that comes with HBase 2.2 has no other way
  private static JsonObject parse(String answer) {
    return new JsonParser().parse(answer).getAsJsonObject();
  }

  /** For the views, most of whose methods declare no exception. */
  public JsonObject look(ScanLab lab) {
    try {
      return run(lab);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> List<T> list(JsonObject answer, String key, Function<JsonElement, T> read) {
    List<T> items = new ArrayList<>();
    if (answer.has(key)) {
      answer.getAsJsonArray(key).forEach(item -> items.add(read.apply(item)));
    }
    return items;
  }

  /** Answers leave out a number that is zero. */
  public static long number(JsonObject answer, String key) {
    JsonElement value = answer.get(key);
    return value == null ? 0 : value.getAsLong();
  }
}
