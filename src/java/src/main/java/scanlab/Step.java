package scanlab;

import java.io.IOException;
import java.util.Objects;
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

  /** Answers leave out a number that is zero. */
  static long number(JsonObject answer, String key) {
    JsonElement value = answer.get(key);
    return value == null ? 0 : value.getAsLong();
  }
}
