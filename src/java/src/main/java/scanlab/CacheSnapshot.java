package scanlab;

import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.TableName;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** The block cache as it stood when it was asked for; see docs/guides/cache.md. A table that is not in it has 0. */
public final class CacheSnapshot {
  /** HBase's classes of block: read once, read again, and of an IN_MEMORY family. */
  public enum Priority {
    SINGLE,
    MULTI,
    MEMORY
  }

  private final long capacity;
  private final JsonArray contents;
  private final JsonArray evictions;

  CacheSnapshot(long capacity, JsonArray contents, JsonArray evictions) {
    this.capacity = capacity;
    this.contents = contents;
    this.evictions = evictions;
  }

  /** In bytes. */
  public long capacity() {
    return capacity;
  }

  public long blocks() {
    return sum(contents, "blocks", row -> true);
  }

  public long blocks(TableName table) {
    return sum(contents, "blocks", belongsTo(table));
  }

  public long blocks(TableName table, Priority priority) {
    String name = priority.name().toLowerCase(Locale.ROOT);
    return sum(contents, "blocks", belongsTo(table).and(row -> row.get("priority").getAsString().equals(name)));
  }

  public long bytes(TableName table) {
    return sum(contents, "bytes", belongsTo(table));
  }

  /** The blocks of one table that calls on another, or the same, pushed out since the counters were reset. */
  public long evicted(TableName of, TableName by) {
    Predicate<JsonObject> victim = belongsTo(of);
    Predicate<JsonObject> culprit = belongsTo(by);
    return sum(evictions, "blocks",
        row -> victim.test(row.getAsJsonObject("of")) && culprit.test(row.getAsJsonObject("by")));
  }

  private static Predicate<JsonObject> belongsTo(TableName table) {
    String name = Objects.requireNonNull(table, "table").getNameAsString();
    return row -> !row.get("table").isJsonNull() && row.get("table").getAsString().equals(name);
  }

  private static long sum(JsonArray rows, String key, Predicate<JsonObject> wanted) {
    long total = 0;
    for (JsonElement row : rows) {
      if (wanted.test(row.getAsJsonObject())) {
        total += Step.number(row.getAsJsonObject(), key);
      }
    }
    return total;
  }

  @Override
  public String toString() {
    return "capacity " + capacity + ", contents " + contents + ", evictions " + evictions;
  }
}
