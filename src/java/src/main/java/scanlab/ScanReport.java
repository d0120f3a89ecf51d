package scanlab;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** One scan as the server saw it, over all its regions and reopenings; see docs/guides/explain.md. */
public final class ScanReport {
  private final JsonObject scan;

  ScanReport(JsonObject scan) {
    this.scan = scan;
  }

  public TableName table() {
    return TableName.valueOf(scan.get("table").getAsString());
  }

  /** What Scan.setId() gave it. */
  public Optional<String> id() {
    return text("id").filter(id -> !id.isEmpty()).map(escaped -> Bytes.toString(Bytes.toBytesBinary(escaped)));
  }

  /** Whether it still has a scanner on the server: after a test, the sign of one that was not closed. */
  public boolean isOpen() {
    return scan.has("open") && scan.get("open").getAsBoolean();
  }

  public Counters counters() {
    return new Counters(scan.getAsJsonObject("counters"));
  }

  public List<ScanWarning> warnings() {
    return ScanWarning.listedIn(scan, table());
  }

  /** What each call did and why, for people to read, if {@link ScanLab#explainScans} was on when it began. */
  public Optional<String> explanation() {
    return text("text");
  }

  private Optional<String> text(String key) {
    return Optional.ofNullable(scan.get(key)).filter(value -> !value.isJsonNull()).map(JsonElement::getAsString);
  }

  /** All that the server knows of it, as JSON. */
  @Override
  public String toString() {
    return scan.toString();
  }
}
