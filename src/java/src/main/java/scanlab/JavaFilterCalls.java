package scanlab;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;

/**
 * One filter, as the server calls it. Every step takes the size of its argument, and answers with a number or with
 * cells. The numbers here are those of jni/filter_kind.c.
 */
final class JavaFilterCalls {
  private static final int RESETS = 1;
  private static final int SKIPS_ROWS = 1 << 1;
  private static final int ENDS_EARLY = 1 << 2;
  private static final int JUDGES = 1 << 3;
  private static final int HINTS = 1 << 4;
  private static final int TRANSFORMS = 1 << 5;
  private static final int EDITS_ROWS = 1 << 6;
  private static final int DROPS_ROWS = 1 << 7;
  private static final int PICKS_FAMILIES = 1 << 8;
  private static final int IS_HINTING_FILTER = 1 << 9;
  private static final int NEEDS_WHOLE_ROWS = 1 << 10;

  private final JavaFilters server;
  private final Filter filter;
  private final int traits;

  JavaFilterCalls(JavaFilters server, Filter filter, int traits) {
    this.server = server;
    this.filter = filter;
    this.traits = traits;
  }

  /** The steps that a class takes differently from FilterBase. The server need not call in for the others. */
  static int traitsOf(Class<?> type) {
    int endsEarly = ifOverrides(ENDS_EARLY | SKIPS_ROWS, type, "filterAllRemaining");
    return endsEarly
        | ifOverrides(RESETS, type, "reset")
        | ifOverrides(SKIPS_ROWS, type, "filterRowKey", Cell.class)
        | ifOverrides(SKIPS_ROWS, type, "filterRowKey", byte[].class, int.class, int.class)
        | ifOverrides(JUDGES, type, "filterCell", Cell.class)
        | ifOverrides(JUDGES, type, "filterKeyValue", Cell.class)
        | ifOverrides(HINTS, type, "getNextCellHint", Cell.class)
        | ifOverrides(TRANSFORMS, type, "transformCell", Cell.class)
        | ifOverrides(EDITS_ROWS, type, "filterRowCells", List.class)
        | ifOverrides(DROPS_ROWS, type, "filterRow")
        | ifOverrides(PICKS_FAMILIES, type, "isFamilyEssential", byte[].class)
        | (isHinting(type) ? IS_HINTING_FILTER : 0);
  }

  private static int ifOverrides(int trait, Class<?> type, String method, Class<?>... parameters) {
    try {
      Class<?> owner = type.getMethod(method, parameters).getDeclaringClass();
      return owner == FilterBase.class || owner == Filter.class ? 0 : trait;
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("this hbase-client is not of release 2", e);
    }
  }

  /** By name, because older clients lack the interface. */
  private static boolean isHinting(Class<?> type) {
    try {
      return Class.forName("org.apache.hadoop.hbase.filter.HintingFilter").isAssignableFrom(type);
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private Cell cell(int size) {
    return JavaFilterCells.read(server.argument(size), 0);
  }

  // ---- Called by the server ----

  private int traits(int size) {
    return traits | (filter.hasFilterRow() ? NEEDS_WHOLE_ROWS : 0);
  }

  private int setReversed(int size) {
    filter.setReversed(true);
    return 0;
  }

  private int reset(int size) throws IOException {
    filter.reset();
    return 0;
  }

  private int filterRowKey(int size) throws IOException {
    return filter.filterRowKey(cell(size)) ? 1 : 0;
  }

  private int filterAllRemaining(int size) throws IOException {
    return filter.filterAllRemaining() ? 1 : 0;
  }

  /** As an sl_filter_code. */
  private int filterCell(int size) throws IOException {
    switch (Objects.requireNonNull(filter.filterCell(cell(size)), "filterCell returned null")) {
      case INCLUDE:
        return 0;
      case INCLUDE_AND_NEXT_COL:
        return 1;
      case INCLUDE_AND_SEEK_NEXT_ROW:
        return 2;
      case SKIP:
        return 3;
      case NEXT_COL:
        return 4;
      case NEXT_ROW:
        return 5;
      default:
        return 6;
    }
  }

  private int filterRow(int size) throws IOException {
    return filter.filterRow() ? 1 : 0;
  }

  private int isFamilyEssential(int size) throws IOException {
    return filter.isFamilyEssential(server.argument(size)) ? 1 : 0;
  }

  private byte[] getNextCellHint(int size) throws IOException {
    Cell hint = filter.getNextCellHint(cell(size));
    return hint == null ? null : JavaFilterCells.writeKey(hint);
  }

  private byte[] transformCell(int size) throws IOException {
    return JavaFilterCells.write(
        Objects.requireNonNull(filter.transformCell(cell(size)), "transformCell returned null"));
  }

  private byte[] filterRowCells(int size) throws IOException {
    List<Cell> cells = JavaFilterCells.readAll(server.argument(size));
    filter.filterRowCells(cells);
    return JavaFilterCells.writeAll(cells);
  }
}
