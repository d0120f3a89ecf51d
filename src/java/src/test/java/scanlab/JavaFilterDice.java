package scanlab;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.hadoop.hbase.ByteBufferExtendedCell;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.HintingFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** A filter that notes every call and answers by seeded chance, so that one call out of place changes the rest. */
public class JavaFilterDice extends FilterBase {
  enum Habit {
    SKIPS_ROWS, ENDS_EARLY, SKIPS_CELLS, SEEKS, SEEKS_NOWHERE, CHANGES_VALUES, CHANGES_KEYS, WHOLE_ROWS, REMOVES_CELLS,
    ADDS_CELLS, DROPS_ROWS, PICKS_FAMILIES;

    int bit() {
      return 1 << ordinal();
    }
  }

  static final List<String> CALLS = Collections.synchronizedList(new ArrayList<>());

  private static final int MOST_CALLS = 20000;

  private final int seed;
  private final int habits;
  private final SplittableRandom dice;
  private int rows;

  JavaFilterDice(int seed, int habits) {
    this.seed = seed;
    this.habits = habits;
    this.dice = new SplittableRandom(seed);
  }

  public static final class Hinting extends JavaFilterDice implements HintingFilter {
    Hinting(int seed, int habits) {
      super(seed, habits);
    }

    public static Hinting parseFrom(byte[] bytes) {
      CALLS.add("parseFrom");
      return new Hinting(Bytes.toInt(bytes), Bytes.toInt(bytes, 4));
    }
  }

  public static JavaFilterDice parseFrom(byte[] bytes) {
    CALLS.add("parseFrom");
    return new JavaFilterDice(Bytes.toInt(bytes), Bytes.toInt(bytes, 4));
  }

  @Override
  public byte[] toByteArray() {
    return ByteBuffer.allocate(8).putInt(seed).putInt(habits).array();
  }

  @SuppressWarnings("deprecation") // getType() throws on the keys that stand in for a file
  static String text(Cell cell) {
    return Bytes.toStringBinary(CellUtil.cloneRow(cell)) + "/" + Bytes.toStringBinary(CellUtil.cloneFamily(cell)) + ":"
        + Bytes.toStringBinary(CellUtil.cloneQualifier(cell)) + "/" + cell.getTimestamp() + "/" + cell.getTypeByte() + "="
        + Bytes.toStringBinary(CellUtil.cloneValue(cell));
  }

  private <T> T note(String call, Cell cell, T answer) {
    String kind = cell instanceof ByteBufferExtendedCell ? " in a buffer of " : " in an array of ";
    // A key that stands in for a file is never returned, so its weight counts for nothing.
    long weight = cell == null || cell.getTimestamp() == Long.MIN_VALUE ? 0 : cell.heapSize();
    CALLS.add(seed + " " + call + (cell == null ? "" : " " + text(cell) + kind + weight) + " " + answer);
    if (CALLS.size() > MOST_CALLS) {
      throw new IllegalStateException("this read never ends");
    }
    return answer;
  }

  private boolean does(Habit habit, int oneIn) {
    return (habits & habit.bit()) != 0 && dice.nextInt(oneIn) == 0;
  }

  @Override
  public void setReversed(boolean reversed) {
    super.setReversed(note("setReversed", null, reversed));
  }

  @Override
  public void reset() {
    note("reset", null, ++rows);
  }

  @Override
  public boolean filterRowKey(Cell cell) {
    return note("filterRowKey", cell, does(Habit.SKIPS_ROWS, 3));
  }

  @Override
  public boolean filterAllRemaining() {
    return note("filterAllRemaining", null, does(Habit.ENDS_EARLY, 1) && rows > seed % 7);
  }

  @Override
  public ReturnCode filterCell(Cell cell) {
    ReturnCode[] plain = {ReturnCode.INCLUDE_AND_NEXT_COL, ReturnCode.INCLUDE_AND_SEEK_NEXT_ROW, ReturnCode.SKIP,
        ReturnCode.NEXT_COL, ReturnCode.NEXT_ROW};
    ReturnCode code = does(Habit.SKIPS_CELLS, 3) ? plain[dice.nextInt(plain.length)] : ReturnCode.INCLUDE;
    return note("filterCell", cell, does(Habit.SEEKS, 5) ? ReturnCode.SEEK_NEXT_USING_HINT : code);
  }

  @Override
  public Cell getNextCellHint(Cell cell) {
    note("getNextCellHint", cell, "");
    byte[] row = CellUtil.cloneRow(cell);
    byte[] family = CellUtil.cloneFamily(cell);
    if (does(Habit.SEEKS_NOWHERE, 3)) {
      return null;
    }
    switch (dice.nextInt(5)) {
      case 0:
        return PrivateCellUtil.createLastOnRow(cell);
      case 1:
        return KeyValueUtil.createFirstOnRow(row, family, Bytes.toBytes("c"));
      case 2:
        return KeyValueUtil.createFirstOnRow(row, family, CellUtil.cloneQualifier(cell), cell.getTimestamp() - 1);
      default:
        row[row.length - 1] += (byte) (dice.nextInt(4) * (isReversed() ? -1 : 1));
        return PrivateCellUtil.createFirstOnRow(row);
    }
  }

  private Cell changed(Cell cell, int part) {
    byte[][] parts = {CellUtil.cloneValue(cell), CellUtil.cloneQualifier(cell), CellUtil.cloneFamily(cell),
        CellUtil.cloneRow(cell)};
    if (part < parts.length) {
      boolean shortens = part < 2 && dice.nextBoolean();
      parts[part] = shortens ? new byte[0] : Bytes.add(parts[part], Bytes.toBytes("+"));
    }
    return new KeyValue(parts[3], parts[2], parts[1], cell.getTimestamp() + (part == 4 ? 100 : 0), parts[0]);
  }

  @Override
  public Cell transformCell(Cell cell) {
    note("transformCell", cell, "");
    if (does(Habit.CHANGES_KEYS, 3)) {
      return changed(cell, 1 + dice.nextInt(4));
    }
    if (does(Habit.CHANGES_VALUES, 2)) {
      return dice.nextBoolean() ? changed(cell, 0) : new KeyOnlyFilter(true).transformCell(cell);
    }
    return cell;
  }

  @Override
  public boolean hasFilterRow() {
    return (habits & Habit.WHOLE_ROWS.bit()) != 0;
  }

  @Override
  public void filterRowCells(List<Cell> cells) {
    note("filterRowCells", null, cells.size());
    cells.forEach(cell -> note("with", cell, ""));
    cells.removeIf(cell -> does(Habit.REMOVES_CELLS, 2));
    cells.replaceAll(cell -> does(Habit.CHANGES_VALUES, 4) ? changed(cell, 0) : cell);
    while (!cells.isEmpty() && does(Habit.ADDS_CELLS, 2)) {
      cells.add(dice.nextInt(cells.size() + 1), changed(cells.get(0), 1));
    }
  }

  @Override
  public boolean filterRow() {
    return note("filterRow", null, does(Habit.DROPS_ROWS, 3));
  }

  @Override
  public boolean isFamilyEssential(byte[] family) {
    return note("isFamilyEssential " + Bytes.toString(family), null, family[0] == 'f' || !does(Habit.PICKS_FAMILIES, 1));
  }
}
