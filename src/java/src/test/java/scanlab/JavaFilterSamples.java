package scanlab;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.TreeSet;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.exceptions.DeserializationException;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueFilter;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.FilterProtos;
import org.apache.hadoop.hbase.util.Bytes;

/** Filters and comparators as applications write them. */
@SuppressWarnings("deprecation")
public final class JavaFilterSamples {
  private JavaFilterSamples() {}

  public static final class RowSet extends FilterBase {
    private final String keys;
    private final TreeSet<byte[]> rows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
    private boolean done;

    RowSet(String keys) {
      this.keys = keys;
      for (String key : keys.split(",")) {
        rows.add(Bytes.toBytes(key));
      }
    }

    public static RowSet parseFrom(byte[] bytes) {
      return new RowSet(Bytes.toString(bytes));
    }

    @Override
    public byte[] toByteArray() {
      return Bytes.toBytes(keys);
    }

    @Override
    public ReturnCode filterCell(Cell cell) {
      return rows.contains(CellUtil.cloneRow(cell)) ? ReturnCode.INCLUDE : ReturnCode.SEEK_NEXT_USING_HINT;
    }

    @Override
    public Cell getNextCellHint(Cell cell) {
      byte[] next = isReversed() ? rows.lower(CellUtil.cloneRow(cell)) : rows.higher(CellUtil.cloneRow(cell));
      done = next == null;
      return done ? null : KeyValueUtil.createFirstOnRow(next);
    }

    @Override
    public boolean filterAllRemaining() {
      return done;
    }
  }

  /** Overrides only what HBase 1 had. */
  public static final class OldStyle extends FilterBase {
    public static OldStyle parseFrom(byte[] bytes) {
      return new OldStyle();
    }

    @Override
    public boolean filterRowKey(byte[] buffer, int offset, int length) {
      return buffer[offset + length - 1] % 2 == 0;
    }

    @Override
    public ReturnCode filterKeyValue(Cell cell) {
      return cell.getQualifierArray()[cell.getQualifierOffset()] == 'a' ? ReturnCode.NEXT_COL : ReturnCode.INCLUDE;
    }
  }

  /** Adds a count to each row, and is told of the region's end by an empty list. */
  public static final class Totals extends FilterBase {
    private byte[] lastRow;
    private int total;

    public static Totals parseFrom(byte[] bytes) {
      return new Totals();
    }

    @Override
    public boolean hasFilterRow() {
      return true;
    }

    @Override
    public void filterRowCells(List<Cell> cells) {
      total += cells.size();
      if (!cells.isEmpty()) {
        lastRow = CellUtil.cloneRow(cells.get(0));
      }
      if (lastRow != null) {
        cells.add(new KeyValue(lastRow, Bytes.toBytes("g"), Bytes.toBytes("total"), 1, Bytes.toBytes("" + total)));
      }
    }
  }

  /** Keeps cells after the call, and answers with the latest of them alone. */
  public static final class Newest extends FilterBase {
    private Cell newest;

    public static Newest parseFrom(byte[] bytes) {
      return new Newest();
    }

    @Override
    public ReturnCode filterCell(Cell cell) {
      if (newest == null || cell.getTimestamp() > newest.getTimestamp()) {
        newest = cell;
      }
      return ReturnCode.INCLUDE;
    }

    @Override
    public boolean hasFilterRow() {
      return true;
    }

    @Override
    public void filterRowCells(List<Cell> cells) {
      if (!cells.isEmpty()) {
        cells.clear();
        cells.add(newest);
      }
    }

    @Override
    public void reset() {
      newest = null;
    }
  }

  public static final class Renaming extends FilterBase {
    public static Renaming parseFrom(byte[] bytes) {
      return new Renaming();
    }

    @Override
    public Cell transformCell(Cell cell) {
      return new KeyValue(CellUtil.cloneRow(cell), CellUtil.cloneFamily(cell),
          Bytes.add(Bytes.toBytes("x_"), CellUtil.cloneQualifier(cell)), cell.getTimestamp(), CellUtil.cloneValue(cell));
    }
  }

  /** Has no parseFrom of its own, so the server builds a plain PrefixFilter. */
  public static final class ForgetfulPrefix extends PrefixFilter {
    ForgetfulPrefix(byte[] prefix) {
      super(prefix);
    }

    @Override
    public ReturnCode filterCell(Cell cell) {
      return ReturnCode.SKIP;
    }
  }

  public static final class Unless extends SingleColumnValueFilter {
    Unless(byte[] value) {
      super(Bytes.toBytes("f"), Bytes.toBytes("a"), CompareOperator.GREATER, value);
      setFilterIfMissing(true);
    }

    public static Unless parseFrom(byte[] bytes) {
      return new Unless(bytes);
    }

    @Override
    public byte[] toByteArray() {
      return getComparator().getValue();
    }

    @Override
    public boolean filterRow() {
      return !super.filterRow();
    }
  }

  /** Carries another filter, which then runs in Java too. */
  public static final class Not extends FilterBase {
    private final Filter inner;

    Not(Filter inner) {
      this.inner = inner;
    }

    public static Not parseFrom(byte[] bytes) throws DeserializationException {
      try {
        return new Not(ProtobufUtil.toFilter(FilterProtos.Filter.parseFrom(bytes)));
      } catch (IOException e) {
        throw new DeserializationException(e);
      }
    }

    @Override
    public byte[] toByteArray() throws IOException {
      return ProtobufUtil.toFilter(inner).toByteArray();
    }

    @Override
    public ReturnCode filterCell(Cell cell) throws IOException {
      return inner.filterCell(cell) == ReturnCode.INCLUDE ? ReturnCode.SKIP : ReturnCode.INCLUDE;
    }
  }

  /** Orders by the last byte, and notes which overload is called. */
  public static final class LastByte extends ByteArrayComparable {
    LastByte(byte[] value) {
      super(value);
    }

    public static LastByte parseFrom(byte[] bytes) {
      JavaFilterDice.CALLS.add("parseFrom");
      return new LastByte(bytes);
    }

    @Override
    public byte[] toByteArray() {
      return getValue();
    }

    @Override
    public int compareTo(byte[] bytes, int offset, int length) {
      JavaFilterDice.CALLS.add("array " + (offset > 0) + " " + Bytes.toStringBinary(bytes, offset, length));
      int order = getValue()[0] - bytes[offset + length - 1];
      return order < 0 ? Integer.MIN_VALUE : order;
    }

    @Override
    public int compareTo(ByteBuffer bytes, int offset, int length) {
      JavaFilterDice.CALLS.add("buffer");
      return super.compareTo(bytes, offset, length);
    }
  }
}
