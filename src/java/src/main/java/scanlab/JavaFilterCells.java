package scanlab;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hbase.ByteBufferExtendedCell;
import org.apache.hadoop.hbase.ByteBufferKeyValue;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;

/**
 * Cells on their way to and from the server, one after another:
 * {@code i32 size of the KeyValue | i32 heap size | i64 sequence id | u8 in a ByteBuffer | KeyValue}.
 *
 * <p>A filter gets the kind of cell that HBase would give it, with that cell's weight, which a wrapper passes on
 * to the size limits.
 */
@SuppressWarnings("deprecation") // Cell's own tags, type byte and sequence id
final class JavaFilterCells {
  private static final int HEAP_SIZE_AT = 4;
  private static final int SEQUENCE_ID_AT = 8;
  private static final int IN_BUFFER_AT = 16;
  private static final int HEADER = 17;
  private static final byte[] NONE = {};

  private JavaFilterCells() {}

  private static final class InArray extends KeyValue {
    private final int weight;

    InArray(byte[] bytes, int offset, int size, int weight, long sequenceId) {
      // KeyValue's other constructors refuse the keys that stand in for a file, which filters do get.
      this.bytes = bytes;
      this.offset = offset;
      this.length = size;
      this.weight = weight;
      setSequenceId(sequenceId);
    }

    @Override
    public long heapSize() {
      return weight;
    }
  }

  private static final class InBuffer extends ByteBufferKeyValue {
    private final int weight;

    InBuffer(ByteBuffer bytes, int offset, int size, int weight, long sequenceId) {
      super(bytes, offset, size, sequenceId);
      this.weight = weight;
    }

    @Override
    public long heapSize() {
      return weight;
    }
  }

  static Cell read(byte[] bytes, int at) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    int size = buffer.getInt(at);
    int weight = buffer.getInt(at + HEAP_SIZE_AT);
    long sequenceId = buffer.getLong(at + SEQUENCE_ID_AT);
    return bytes[at + IN_BUFFER_AT] != 0
        ? new InBuffer(buffer, at + HEADER, size, weight, sequenceId)
        : new InArray(bytes, at + HEADER, size, weight, sequenceId);
  }

  static List<Cell> readAll(byte[] bytes) {
    List<Cell> cells = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += HEADER + ByteBuffer.wrap(bytes).getInt(at)) {
      cells.add(read(bytes, at));
    }
    return cells;
  }

  /** The cells that stand for a key alone throw if asked for more. */
  static byte[] writeKey(Cell cell) {
    return write(cell, NONE, NONE, 0);
  }

  static byte[] write(Cell cell) {
    return write(cell, cell.getValueLength() > 0 ? CellUtil.cloneValue(cell) : NONE,
        cell.getTagsLength() > 0 ? CellUtil.cloneTags(cell) : NONE, cell.heapSize());
  }

  static byte[] writeAll(List<Cell> cells) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Cell cell : cells) {
      byte[] bytes = write(Objects.requireNonNull(cell, "filterRowCells left a null in the list"));
      out.write(bytes, 0, bytes.length);
    }
    return out.toByteArray();
  }

  /** The server trusts these sizes, so each is that of an array in hand. */
  private static byte[] write(Cell cell, byte[] value, byte[] tags, long weight) {
    byte[] row = CellUtil.cloneRow(cell);
    byte[] family = CellUtil.cloneFamily(cell);
    byte[] qualifier = CellUtil.cloneQualifier(cell);
    if (tags.length > 0xFFFF) {
      throw new IllegalArgumentException("a cell's tags are longer than HBase allows");
    }
    long keySize = KeyValue.getKeyDataStructureSize(row.length, family.length, 0) + qualifier.length;
    long size = KeyValue.KEYVALUE_INFRASTRUCTURE_SIZE + keySize + value.length
        + (tags.length > 0 ? KeyValue.TAGS_LENGTH_SIZE + tags.length : 0);
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(HEADER + size));
    out.putInt((int) size).putInt((int) Math.max(0, Math.min(weight, Integer.MAX_VALUE)));
    out.putLong(cell.getSequenceId()).put((byte) (cell instanceof ByteBufferExtendedCell ? 1 : 0));
    out.putInt((int) keySize).putInt(value.length);
    out.putShort((short) row.length).put(row).put((byte) family.length).put(family).put(qualifier);
    out.putLong(cell.getTimestamp()).put(cell.getTypeByte()).put(value);
    if (tags.length > 0) {
      out.putShort((short) tags.length).put(tags);
    }
    return out.array();
  }
}
