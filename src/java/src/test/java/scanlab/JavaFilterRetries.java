package scanlab;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.util.Bytes;

/** Reads under a filter that throws, for any server in this JVM. */
final class JavaFilterRetries {
  private static final AtomicInteger THROWN = new AtomicInteger();
  private static volatile String kind;
  private static volatile int times;

  private JavaFilterRetries() {}

  /** Throws at row b. */
  public static final class Throwing extends FilterBase {
    public static Throwing parseFrom(byte[] bytes) {
      return new Throwing();
    }

    @Override
    public ReturnCode filterCell(Cell cell) throws IOException {
      if (CellUtil.cloneRow(cell)[0] != 'b' || THROWN.get() >= times) {
        return ReturnCode.INCLUDE;
      }
      THROWN.incrementAndGet();
      switch (kind) {
        case "IOException":
          throw new IOException();
        case "DoNotRetryIOException":
          throw new DoNotRetryIOException();
        case "FileNotFoundException":
          throw new FileNotFoundException();
        case "NoClassDefFoundError":
          throw new NoClassDefFoundError();
        case "AssertionError":
          throw new AssertionError();
        default:
          throw new IllegalStateException();
      }
    }
  }

  /** A line for each read of a table with the rows a, b and c. */
  static List<String> outcomes(Table table) {
    byte[] row = Bytes.toBytes("b");
    List<String> lines = new ArrayList<>();
    for (String thrown : Arrays.asList("IOException", "DoNotRetryIOException", "FileNotFoundException",
        "NoClassDefFoundError", "AssertionError", "IllegalStateException")) {
      for (int often : new int[] {1, Integer.MAX_VALUE}) {
        kind = thrown;
        times = often;
        lines.add(outcome("the first call", () -> Rows.scan(table, new Scan().setFilter(new Throwing()))));
        lines.add(outcome("a later call", () -> Rows.scan(table, new Scan().setCaching(1).setFilter(new Throwing()))));
        lines.add(outcome("a get", () -> table.get(new Get(row).setFilter(new Throwing())).size()));
        lines.add(outcome("a condition", () -> table.checkAndMutate(CheckAndMutate.newBuilder(row)
            .ifMatches(new Throwing()).build(new Put(row).addColumn(Rows.FAMILY, Bytes.toBytes("x"), row)))
            .isSuccess()));
      }
    }
    return lines;
  }

  private static String outcome(String where, Callable<Object> read) {
    THROWN.set(0);
    Object outcome;
    try {
      outcome = read.call();
    } catch (Exception e) {
      outcome = e.getClass().getSimpleName();
    }
    return kind + (times == 1 ? " once" : " always") + " in " + where + ": " + outcome + ", after " + THROWN;
  }
}
