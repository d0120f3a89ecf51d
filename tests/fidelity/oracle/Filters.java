import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.filter.*;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;
import org.apache.hbase.thirdparty.com.google.gson.JsonArray;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;

/** Builds HBase filters from a filter-language string or from a [name, arguments...] tree. */
final class Filters {
  static Filter build(JsonElement spec) throws IOException {
    if (!spec.isJsonArray()) {
      return new ParseFilter().parseFilterString(Json.bytes(spec));
    }
    JsonArray a = spec.getAsJsonArray();
    List<JsonElement> rest = a.asList().subList(1, a.size());
    String name = a.get(0).getAsString();
    return switch (name) {
      case "AND" -> new FilterList(FilterList.Operator.MUST_PASS_ALL, members(rest));
      case "OR" -> new FilterList(FilterList.Operator.MUST_PASS_ONE, members(rest));
      case "SKIP" -> new SkipFilter(build(a.get(1)));
      case "WHILE" -> new WhileMatchFilter(build(a.get(1)));
      case "RowFilter" -> new RowFilter(op(a, 1), comparator(a, 2));
      case "FamilyFilter" -> new FamilyFilter(op(a, 1), comparator(a, 2));
      case "QualifierFilter" -> new QualifierFilter(op(a, 1), comparator(a, 2));
      case "ValueFilter" -> new ValueFilter(op(a, 1), comparator(a, 2));
      case "PrefixFilter" -> new PrefixFilter(bytes(a, 1));
      case "InclusiveStopFilter" -> new InclusiveStopFilter(bytes(a, 1));
      case "PageFilter" -> new PageFilter(a.get(1).getAsLong());
      case "KeyOnlyFilter" -> new KeyOnlyFilter(flag(a, 1, false));
      case "FirstKeyOnlyFilter" -> new FirstKeyOnlyFilter();
      case "ColumnPrefixFilter" -> new ColumnPrefixFilter(bytes(a, 1));
      case "MultipleColumnPrefixFilter" ->
        new MultipleColumnPrefixFilter(rest.stream().map(Json::bytes).toArray(byte[][]::new));
      case "ColumnRangeFilter" ->
        new ColumnRangeFilter(bytes(a, 1), flag(a, 2, true), bytes(a, 3), flag(a, 4, false));
      case "ColumnCountGetFilter" -> new ColumnCountGetFilter(a.get(1).getAsInt());
      case "ColumnPaginationFilter" -> a.get(2).getAsJsonPrimitive().isNumber()
        ? new ColumnPaginationFilter(a.get(1).getAsInt(), a.get(2).getAsInt())
        : new ColumnPaginationFilter(a.get(1).getAsInt(), bytes(a, 2));
      case "TimestampsFilter" -> new TimestampsFilter(
        a.get(1).getAsJsonArray().asList().stream().map(JsonElement::getAsLong).toList(), flag(a, 2, false));
      case "ColumnValueFilter" -> new ColumnValueFilter(bytes(a, 1), bytes(a, 2), op(a, 3), comparator(a, 4));
      case "SingleColumnValueFilter" ->
        withFlags(new SingleColumnValueFilter(bytes(a, 1), bytes(a, 2), op(a, 3), comparator(a, 4)), a);
      case "SingleColumnValueExcludeFilter" -> withFlags(
        new SingleColumnValueExcludeFilter(bytes(a, 1), bytes(a, 2), op(a, 3), comparator(a, 4)), a);
      case "DependentColumnFilter" -> a.size() > 4
        ? new DependentColumnFilter(bytes(a, 1), bytes(a, 2), flag(a, 3, false), op(a, 4), comparator(a, 5))
        : new DependentColumnFilter(bytes(a, 1), bytes(a, 2), flag(a, 3, false));
      case "FuzzyRowFilter" -> fuzzy(rest);
      case "MultiRowRangeFilter" -> ranges(rest);
      default -> throw new IllegalArgumentException("unknown filter " + name);
    };
  }

  private static List<Filter> members(List<JsonElement> specs) throws IOException {
    List<Filter> filters = new ArrayList<>();
    for (JsonElement spec : specs) {
      filters.add(build(spec));
    }
    return filters;
  }

  private static Filter withFlags(SingleColumnValueFilter filter, JsonArray a) {
    filter.setFilterIfMissing(flag(a, 5, false));
    filter.setLatestVersionOnly(flag(a, 6, true));
    return filter;
  }

  private static Filter fuzzy(List<JsonElement> patterns) {
    List<Pair<byte[], byte[]>> pairs = new ArrayList<>();
    for (JsonElement pattern : patterns) {
      byte[] mask = Bytes.toBytes(pattern.getAsJsonArray().get(1).getAsString());
      for (int i = 0; i < mask.length; i++) {
        mask[i] -= '0';
      }
      pairs.add(new Pair<>(bytes(pattern.getAsJsonArray(), 0), mask));
    }
    return new FuzzyRowFilter(pairs);
  }

  private static Filter ranges(List<JsonElement> specs) {
    List<MultiRowRangeFilter.RowRange> ranges = new ArrayList<>();
    for (JsonElement spec : specs) {
      JsonArray r = spec.getAsJsonArray();
      ranges.add(
        new MultiRowRangeFilter.RowRange(bytes(r, 0), flag(r, 1, true), bytes(r, 2), flag(r, 3, false)));
    }
    return new MultiRowRangeFilter(ranges);
  }

  private static ByteArrayComparable comparator(JsonArray a, int i) {
    String[] p = a.get(i).getAsString().split(":", 2);
    String[] q = p[1].split(":", 2);
    return switch (p[0]) {
      case "long" -> new LongComparator(Long.parseLong(p[1]));
      case "null" -> new NullComparator();
      case "bit" -> new BitComparator(Bytes.toBytesBinary(q[1]), BitComparator.BitwiseOp.valueOf(q[0]));
      case "component" -> new BinaryComponentComparator(Bytes.toBytesBinary(q[1]), Integer.parseInt(q[0]));
      default -> ParseFilter.createComparator(bytes(a, i));
    };
  }

  private static CompareOperator op(JsonArray a, int i) {
    return ParseFilter.createCompareOperator(bytes(a, i));
  }

  private static byte[] bytes(JsonArray a, int i) {
    return a.get(i).isJsonNull() ? null : Json.bytes(a.get(i));
  }

  private static boolean flag(JsonArray a, int i, boolean otherwise) {
    return a.size() > i ? a.get(i).getAsBoolean() : otherwise;
  }
}
