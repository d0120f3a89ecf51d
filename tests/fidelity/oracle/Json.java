import org.apache.hadoop.hbase.io.TimeRange;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** Reading the fields of a step. Byte strings are escaped as the HBase shell prints them. */
final class Json {
  static byte[] bytes(JsonElement text) {
    return Bytes.toBytesBinary(text.getAsString());
  }

  static String text(byte[] bytes) {
    return Bytes.toStringBinary(bytes);
  }

  static boolean flag(JsonObject step, String key, boolean otherwise) {
    return step.has(key) ? step.get(key).getAsBoolean() : otherwise;
  }

  static JsonArray list(JsonObject step, String key) {
    return step.has(key) ? step.getAsJsonArray(key) : new JsonArray();
  }

  static TimeRange range(JsonObject step) {
    JsonArray bounds = step.getAsJsonArray("time_range");
    return TimeRange.between(bounds.get(0).getAsLong(), bounds.get(1).getAsLong());
  }

  /** Splits "family:qualifier"; the qualifier is null for a bare family. */
  static byte[][] column(JsonElement name) {
    String[] parts = name.getAsString().split(":", 2);
    byte[] qualifier = parts.length == 2 ? Bytes.toBytesBinary(parts[1]) : null;
    return new byte[][] {Bytes.toBytesBinary(parts[0]), qualifier};
  }
}
