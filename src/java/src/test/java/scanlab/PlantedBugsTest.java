package scanlab;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static scanlab.PlantedBugs.F;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;
import org.apache.hbase.thirdparty.com.google.gson.JsonParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** From a shaken test that fails, by the command that it prints, to a few steps on which the same code goes wrong. */
class PlantedBugsTest {
  private static final TableName ORDERS = TableName.valueOf("orders");
  private static final int PAGE_SIZE = 20;
  /** For each bug, the fields of its scenario that show why. */
  private static final String[] CAUSES =
      {"allow_partial", "allow_partial", "need_cursor", "PageFilter", "allow_partial n", "fetch_once"};

  static class UsersTest {
    static PlantedBugs bug;
    static int rows;

    /** The scans before and after are sound, although shaking changes their results too. */
    @Shaken
    void readsTheOrders(ScanLab lab) throws Exception {
      Table orders = lab.createTable(ORDERS, "f");
      for (int i = 0; i < rows; i++) {
        orders.put(new Put(toBytes(String.format("order-%05d", i))).addColumn(F, toBytes("buyer"), toBytes("ada"))
            .addColumn(F, PlantedBugs.PRICE, toBytes(2L)).addColumn(F, PlantedBugs.QUANTITY, toBytes(3L)));
      }
      assertCountsCells(orders);
      Object[] due = {rows, 6L * rows, rows, PAGE_SIZE, 3 * rows, rows};
      Object got = bug.read(orders, PAGE_SIZE);
      assertCountsCells(orders);
      assertEquals(due[bug.ordinal()], got);
    }

    private static void assertCountsCells(Table orders) throws IOException {
      Scan scan = new Scan().setAllowPartialResults(true).setNeedCursorResult(true);
      assertEquals(3 * rows, PlantedBugs.all(orders, scan).stream().mapToInt(piece -> piece.size()).sum());
    }
  }

  @ParameterizedTest
  @EnumSource(PlantedBugs.class)
  void theScenarioShowsItsCause(PlantedBugs bug, @TempDir Path folder) throws Exception {
    shrink(bug, 30, folder);
  }

  /** For `make check-planted-bugs`: leaves each bug's small scenario in a folder of its name, under this one. */
  public static void main(String[] arguments) throws Exception {
    for (PlantedBugs bug : PlantedBugs.values()) {
      shrink(bug, 1100, Paths.get(arguments[0], bug.name()));
    }
  }

  private static void shrink(PlantedBugs bug, int rows, Path folder) throws Exception {
    UsersTest.bug = bug;
    UsersTest.rows = rows;
    long began = System.nanoTime();
    Outcomes outcomes =
        Outcomes.withProperty(SavedScenario.FOLDER_PROPERTY, folder.toString(), () -> Outcomes.ofJUnit5(UsersTest.class));
    assertTrue(outcomes.failure().startsWith("shaken with seed"));
    String advice = outcomes.failures.get(0).getSuppressed()[0].getMessage();
    long tested = System.nanoTime();
    assertEquals(0, new ProcessBuilder("sh", "-c", advice.replaceAll("(?s).*To shrink it: ", ""))
        .redirectError(folder.resolve("said").toFile()).start().waitFor());
    long shrunk = System.nanoTime();

    Path small = Paths.get(advice.replaceAll("(?s).* > '?|'$", ""));
    List<String> steps = Files.readAllLines(small);
    System.out.printf("%s: the test and its trials took %.1f s, and shrinking %.1f s%n%s%n", bug, (tested - began) / 1e9,
        (shrunk - tested) / 1e9, String.join("\n", Files.readAllLines(folder.resolve("said"))));
    assertTrue(steps.size() <= 12 && !steps.toString().contains("shake"), steps.toString());
    assertNotEquals(readOn(bug, steps, false), readOn(bug, steps, true), steps.toString());
    String text = steps.toString();
    assertEquals(CAUSES[bug.ordinal()], Stream.of("allow_partial", "need_cursor", "PageFilter", "fetch_once", "n")
        .filter(word -> text.contains('"' + word + '"') && !(word.equals("n") && text.contains("PageFilter")))
        .collect(Collectors.joining(" ")), text);
  }

  /** What the bug's code makes of the scenario's table, with or without what disturbs the scenario's read. */
  @SuppressWarnings("deprecation") // as in Step
  private static Object readOn(PlantedBugs bug, List<String> lines, boolean disturbed) throws Exception {
    List<JsonObject> steps =
        lines.stream().map(line -> new JsonParser().parse(line).getAsJsonObject()).collect(Collectors.toList());
    int at = 0;
    while (!steps.get(at).get("op").getAsString().matches("scan|open")) {
      at++;
    }
    List<String> limits = new ArrayList<>();
    if (disturbed && steps.get(at).has("max_result_size")) {
      limits.add("hbase.client.scanner.max.result.size=" + Step.number(steps.get(at), "max_result_size"));
    }
    if (steps.get(at).has("caching")) {
      limits.add("hbase.client.scanner.caching=" + Step.number(steps.get(at), "caching"));
    }
    boolean inMidScan = lines.size() > at + 2;
    long pageSize = steps.get(at).has("filter") ? steps.get(at).getAsJsonArray("filter").get(1).getAsLong()
        : Step.number(steps.get(lines.size() - 1).getAsJsonObject("expect"), "count");
    try (ScanLab lab = ScanLab.start(limits.toArray(new String[0]))) {
      for (String step : lines.subList(0, at)) {
        if (disturbed || !step.contains("\"split\"")) {
          lab.step(step);
        }
      }
      Table orders = lab.connection().getTable(ORDERS);
      String midway = inMidScan ? lines.get(at + 2) : null;
      return bug.read(disturbed && inMidScan ? doing(() -> lab.step(midway), Step.number(steps.get(at + 1), "n"), orders)
          : orders, (int) pageSize);
    } catch (NullPointerException e) {
      return e.getClass();
    }
  }

  /** A table whose scanners do something after so many results. */
  private static Table doing(Callable<?> action, long results, Table table) {
    AtomicLong taken = new AtomicLong();
    return proxy(Table.class, (self, method, arguments) -> {
      Object scanner = method.invoke(table, arguments);
      return !(scanner instanceof ResultScanner) ? scanner : proxy(ResultScanner.class, (inner, call, given) -> {
        if (call.getName().equals("next") && taken.getAndIncrement() == results) {
          action.call();
        }
        return call.invoke(scanner, given);
      });
    });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
