package scanlab;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.ByteArrayComparable;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a custom filter can do to the server that runs it, and what it cannot. */
public class JavaFilterTest {
  private static final TableName TABLE = TableName.valueOf("t");
  private static final byte[] F = toBytes("f");
  private static final List<WeakReference<Object>> PARSED = new CopyOnWriteArrayList<>();

  private final List<String> loaded = new CopyOnWriteArrayList<>();
  private final ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {
    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      loaded.add(name);
      if (name.endsWith("$Missing")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name);
    }
  };
  private ScanLab lab;
  private Table table;

  @BeforeEach
  void start() throws IOException {
    Configuration conf = HBaseConfiguration.create();
    conf.setClassLoader(loader);
    conf.setInt("hbase.client.retries.number", 2);
    lab = ScanLab.start(conf);
    table = lab.createTable(TABLE, "f");
    table.put(Arrays.asList(new Put(toBytes("a")).addColumn(F, F, toBytes("1")),
        new Put(toBytes("b")).addColumn(F, F, toBytes("2"))));
  }

  @AfterEach
  void stop() throws IOException {
    lab.close();
  }

  /** Goes wrong in the way that it is told to. */
  public static final class Faulty extends FilterBase {
    private final String fault;
    private boolean onServer;

    Faulty(String fault) {
      this.fault = fault;
    }

    public static Faulty parseFrom(byte[] bytes) {
      Faulty filter = new Faulty(Bytes.toString(bytes));
      filter.onServer = true;
      PARSED.add(new WeakReference<>(filter));
      return filter.unless("parseFrom", filter);
    }

    @Override
    public byte[] toByteArray() {
      return toBytes(fault);
    }

    private <T> T unless(String step, T answer) {
      if (onServer && fault.equals(step)) {
        throw new IllegalStateException("caf\u00e9 in " + step, new ArithmeticException("the cause"));
      }
      return fault.equals(step + " returned null") ? null : answer;
    }

    @Override
    public void setReversed(boolean reversed) {
      unless("setReversed", 0);
    }

    @Override
    public void reset() {
      unless("reset", 0);
    }

    @Override
    public boolean filterRowKey(Cell cell) {
      return fault.equals("recursion") ? filterRowKey(cell) : unless("filterRowKey", false);
    }

    @Override
    public boolean filterAllRemaining() {
      return unless("filterAllRemaining", false);
    }

    @Override
    public ReturnCode filterCell(Cell cell) throws IOException {
      if (fault.equals("checked")) {
        throw new IOException("checked");
      }
      if (fault.equals("wordy")) {
        throw new IOException("row \0a" + String.join("", Collections.nCopies(1000, " and more")));
      }
      return unless("filterCell", fault.equals("getNextCellHint") ? ReturnCode.SEEK_NEXT_USING_HINT : ReturnCode.INCLUDE);
    }

    @Override
    public Cell getNextCellHint(Cell cell) {
      return unless("getNextCellHint", null);
    }

    @Override
    public Cell transformCell(Cell cell) {
      return unless("transformCell", cell);
    }

    @Override
    public boolean hasFilterRow() {
      return unless("hasFilterRow", true);
    }

    @Override
    public void filterRowCells(List<Cell> cells) {
      cells.replaceAll(cell -> unless("filterRowCells", cell));
    }

    @Override
    public boolean filterRow() {
      return unless("filterRow", false);
    }

    @Override
    public boolean isFamilyEssential(byte[] family) {
      return unless("isFamilyEssential", true);
    }
  }

  public static final class FaultyComparator extends ByteArrayComparable {
    FaultyComparator() {
      super(null);
    }

    public static FaultyComparator parseFrom(byte[] bytes) {
      FaultyComparator comparator = new FaultyComparator();
      PARSED.add(new WeakReference<>(comparator));
      return comparator;
    }

    @Override
    public byte[] toByteArray() {
      return new byte[0];
    }

    @Override
    public int compareTo(byte[] bytes, int offset, int length) {
      throw new AssertionError("cannot compare");
    }
  }

  public static final class Missing extends FilterBase {}

  public static final class WithoutParseFrom extends FilterBase {}

  /** Keeps what it is shown, and scribbles over it. */
  public static final class Vandal extends FilterBase {
    static final List<Cell> CELLS = new CopyOnWriteArrayList<>();
    static volatile Thread thread;

    public static Vandal parseFrom(byte[] bytes) {
      return new Vandal();
    }

    @Override
    public ReturnCode filterCell(Cell cell) {
      thread = Thread.currentThread();
      CELLS.add(cell);
      cell.getValueArray()[cell.getValueOffset()] = 'x';
      return ReturnCode.INCLUDE;
    }
  }

  private List<String> values(Scan scan) throws IOException {
    List<String> values = new ArrayList<>();
    try (ResultScanner scanner = table.getScanner(scan)) {
      for (Result result; (result = scanner.next()) != null;) {
        values.add(Bytes.toString(result.value()));
      }
    }
    return values;
  }

  private void assertFails(Filter filter, String... reasons) throws IOException {
    Scan scan = new Scan().setReversed(true).setFilter(filter);
    String message = assertThrows(IOException.class, () -> values(scan), reasons[0]).getMessage();
    for (String reason : reasons) {
      assertTrue(message.contains(reason), message);
    }
    assertEquals(Arrays.asList("1", "2"), values(new Scan().setFilter(new Faulty("none"))));
  }

  @Test
  void anExceptionInAnyStepReachesTheCallerAndTheServerGoesOn() throws IOException {
    for (String step : Arrays.asList("parseFrom", "setReversed", "reset", "filterRowKey", "filterAllRemaining",
        "filterCell", "getNextCellHint", "transformCell", "hasFilterRow", "filterRowCells", "filterRow",
        "isFamilyEssential")) {
      assertFails(new Faulty(step), "java.lang.IllegalStateException: caf\u00e9 in " + step,
          "ArithmeticException: the cause", Faulty.class.getName(), "JavaFilterTest.java:");
    }
    assertFails(new Faulty("checked"), "java.io.IOException: checked");
    assertFails(new Faulty("wordy"), "java.io.IOException: row \\x00a and more", "JavaFilterTest.java:");
    assertFails(new Faulty("recursion"), "java.lang.StackOverflowError");
    assertFails(new ValueFilter(CompareOperator.EQUAL, new FaultyComparator()), "AssertionError: cannot compare");
    Get get = new Get(toBytes("a")).setFilter(new Faulty("reset"));
    assertTrue(assertThrows(IOException.class, () -> table.get(get)).getMessage().contains("in reset"));
  }

  @Test
  void aNullAnswerIsAFailure() throws IOException {
    for (String step : Arrays.asList("parseFrom", "filterCell", "transformCell", "filterRowCells")) {
      assertFails(new Faulty(step + " returned null"), "NullPointerException: " + step);
    }
  }

  @Test
  void aClassThatCannotBeBuiltIsRefusedByName() throws IOException {
    assertThrows(DoNotRetryIOException.class, () -> values(new Scan().setFilter(new Faulty("parseFrom"))));
    assertFails(new Missing(), "ClassNotFoundException: " + Missing.class.getName());
    assertFails(new WithoutParseFrom(), WithoutParseFrom.class.getName(), "parseFrom called on base Filter");
    String answer = assertThrows(IOException.class,
        () -> lab.step("{\"op\": \"scan\", \"table\": \"t\", \"filter\": [\"class:java.lang.String\", \"\"]}")).toString();
    assertTrue(answer.contains("java.lang.String: java.lang.ClassCastException"), answer);
  }

  private static long parsedAndStillHeld() {
    System.gc();
    return PARSED.stream().filter(reference -> reference.get() != null).count();
  }

  @Test
  void theServerHoldsAFilterOnlyWhileItsScannerIsOpen() throws IOException {
    lab.split(TABLE, toBytes("b"));
    for (String step : Arrays.asList("hasFilterRow", "setReversed", "transformCell")) {
      assertFails(new Faulty(step), step);
    }
    assertFails(new FilterList(new Faulty("none"), new Missing()), "ClassNotFoundException");
    assertFails(new ValueFilter(CompareOperator.EQUAL, new FaultyComparator()), "cannot compare");
    table.get(new Get(toBytes("a")).setFilter(new Faulty("none")));
    table.put(new Put(toBytes("aa")).addColumn(F, F, F));
    table.getScanner(new Scan().setCaching(1).setFilter(new Faulty("none"))).next(); // left open
    assertEquals(1, parsedAndStillHeld());
    lab.close();
    assertEquals(0, parsedAndStillHeld());
  }

  @Test
  void aStepRunsTheSameClassOnTheCallersThread() throws IOException {
    lab.split(TABLE, toBytes("b"));
    String answer = lab.step("{\"op\": \"scan\", \"table\": \"t\", \"filter\": [\"class:" + Vandal.class.getName() + "\", \"\"]}");
    assertTrue(answer.replace(" ", "").contains("\"count\":2"), answer);
    assertSame(Thread.currentThread(), Vandal.thread);
  }

  @Test
  void aFilterGetsCopiesThatOutliveTheServer() throws IOException {
    byte[] large = new byte[3 << 20];
    Arrays.fill(large, (byte) 'v');
    table.put(new Put(toBytes("c")).addColumn(F, F, large));
    lab.flush(TABLE);
    Vandal.CELLS.clear();
    assertEquals(Arrays.asList("1", "2", Bytes.toString(large)), values(new Scan().setFilter(new Vandal())));
    lab.close();
    large[0] = 'x';
    assertArrayEquals(toBytes("a"), CellUtil.cloneRow(Vandal.CELLS.get(0)));
    assertArrayEquals(large, CellUtil.cloneValue(Vandal.CELLS.get(2)));
  }

  @Test
  void theServersThreadIsADaemonWithTheTestsLoaderAndEndsWithTheServer() throws IOException {
    table.getScanner(new Scan().setCaching(1).setFilter(new Vandal())).next(); // left open
    Thread thread = Vandal.thread;
    assertNotSame(Thread.currentThread(), thread);
    assertTrue(thread.isDaemon());
    assertSame(loader, thread.getContextClassLoader());
    assertTrue(loaded.contains(Vandal.class.getName()));
    lab.close();
    assertFalse(thread.isAlive());
  }
}
