package scanlab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.hadoop.hbase.TableName;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.hbase.thirdparty.com.google.gson.JsonParser;

/** A scenario step being built. The JSON library is the one that comes with hbase-client. */
final class Step {
  private final JsonObject fields = new JsonObject();

  Step(String op) {
    fields.addProperty("op", op);
  }

  Step(String op, TableName table) {
    this(op);
    with("table", Objects.requireNonNull(table, "table").getNameAsString());
  }

  Step with(String key, String value) {
    fields.addProperty(key, value);
    return this;
  }

  Step with(String key, long value) {
    fields.addProperty(key, value);
    return this;
  }

  Step with(String key, boolean value) {
    fields.addProperty(key, value);
    return this;
  }

  JsonObject run(NativeServer server) throws IOException {
    return JsonParser.parseString(server.step(fields.toString())).getAsJsonObject();
  }

  static <T> List<T> list(JsonObject answer, String key, Function<JsonElement, T> read) {
    List<T> items = new ArrayList<>();
    if (answer.has(key)) {
      answer.getAsJsonArray(key).forEach(item -> items.add(read.apply(item)));
    }
    return items;
  }

  /** Answers leave out a number that is zero. */
  static long number(JsonObject answer, String key) {
    JsonElement value = answer.get(key);
    return value == null ? 0 : value.getAsLong();
  }
}
