import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;

/** The rows that both servers are given, and a check of every byte that is cheap enough for a timed run. */
final class Rows {
  static final byte[] FAMILY = {'f'};
  static final byte[][] QUALIFIERS = {{'c', '0'}, {'c', '1'}, {'c', '2'}, {'c', '3'}, {'c', '4'}};
  private static final int KEY_SIZE = 11, VALUE_SIZE = 20;
  private static final byte[] PREFIX = Bytes.toBytes("row");

  private Rows() {}

  static long mix(long x) {
    x = (x ^ x >>> 32) * 0x9E3779B97F4A7C15L;
    x = (x ^ x >>> 29) * 0x9E3779B97F4A7C15L;
    return x ^ x >>> 32;
  }

  static byte[] key(int number) {
    byte[] key = Arrays.copyOf(PREFIX, KEY_SIZE);
    for (int at = KEY_SIZE - 1; at >= PREFIX.length; at--, number /= 10) key[at] = (byte) ('0' + number % 10);
    return key;
  }

  private static long bits(int number, int column) {
    return mix((long) number * QUALIFIERS.length + column);
  }

  static Put put(int number) {
    Put put = new Put(key(number));
    byte[] value = new byte[VALUE_SIZE];
    for (int column = 0; column < QUALIFIERS.length; column++) {
      long bits = bits(number, column);
      Bytes.putInt(value, Bytes.putLong(value, Bytes.putLong(value, 0, bits), ~bits), (int) bits);
      put.addColumn(FAMILY, QUALIFIERS[column], value);
    }
    return put;
  }

  private static boolean holds(Cell cell, int column, long bits) {
    byte[] array = cell.getValueArray();
    int at = cell.getValueOffset();
    return cell.getQualifierLength() == Short.BYTES
        && Bytes.toShort(cell.getQualifierArray(), cell.getQualifierOffset()) == Bytes.toShort(QUALIFIERS[column])
        && cell.getValueLength() == VALUE_SIZE
        && Bytes.toLong(array, at) == bits
        && Bytes.toLong(array, at + Long.BYTES) == ~bits
        && Bytes.toInt(array, at + 2 * Long.BYTES) == (int) bits;
  }

  static void check(Result result, int number) throws IOException {
    boolean right = result != null && result.size() == QUALIFIERS.length && Arrays.equals(result.getRow(), key(number));
    for (int column = 0; right && column < QUALIFIERS.length; column++) {
      right = holds(result.rawCells()[column], column, bits(number, column));
    }
    if (!right) throw new IOException("row " + number + " came back as " + result);
  }
}
