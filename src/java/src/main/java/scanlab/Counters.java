package scanlab;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** Counters as they stood when they were asked for. */
public final class Counters {
  private final Map<Counter, Long> values = new EnumMap<>(Counter.class);

  Counters(JsonObject counts) {
    for (Counter counter : Counter.values()) {
      // Answers spell ScanMetrics in capitals, as HBase does, and the rest in lower case.
      String name = counts.has(counter.name()) ? counter.name() : counter.name().toLowerCase(Locale.ROOT);
      if (counts.has(name)) {
        values.put(counter, counts.get(name).getAsLong());
      }
    }
  }

  public long get(Counter counter) {
    return values.getOrDefault(Objects.requireNonNull(counter, "counter"), 0L);
  }

  /** Those that are not zero. */
  @Override
  public String toString() {
    return values.toString();
  }
}
