package scanlab;

import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** Something about a scan that HBase accepts and people regret; docs/reference/warnings.md lists them. */
public final class ScanWarning {
  private final TableName table;
  private final String name;
  private final String message;

  private ScanWarning(TableName table, JsonObject warning) {
    this.table = table != null ? table : TableName.valueOf(warning.get("table").getAsString());
    name = warning.get("name").getAsString();
    message = warning.get("message").getAsString();
  }

  /** The table is null if each warning names its own. */
  static List<ScanWarning> listedIn(JsonObject answer, TableName table) {
    return Step.list(answer, "warnings", warning -> new ScanWarning(table, warning.getAsJsonObject()));
  }

  public TableName table() {
    return table;
  }

  public String name() {
    return name;
  }

  public String message() {
    return message;
  }

  @Override
  public String toString() {
    return table + ": " + name + ": " + message;
  }
}
