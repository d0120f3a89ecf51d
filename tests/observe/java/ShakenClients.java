import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.*;
import java.net.Socket;
import java.util.*;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.*;

/** Usage: ShakenClients RPC CONTROL SEEDS. HBase's blocking and asynchronous clients, shaken, with one retry each. */
public final class ShakenClients {
  private static final List<Supplier<Scan>> SCANS =
      List.of(
          Scan::new,
          () -> new Scan().setAllowPartialResults(true),
          () -> new Scan().setAllowPartialResults(true).setReversed(true).setCaching(2),
          () -> new Scan().setAllowPartialResults(true).setLimit(5),
          () -> new Scan().setBatch(2).setNeedCursorResult(true).withStartRow(toBytes("r00000001"), false),
          () -> new Scan().setReversed(true).setLimit(6),
          () -> new Scan().setFilter(new SkipFilter(new KeyOnlyFilter())).setNeedCursorResult(true));

  private static BufferedReader answers;
  private static Writer steps;

  private ShakenClients() {}

  private static String step(String format, Object... values) throws IOException {
    steps.write(String.format(format, values).replace('\'', '"') + "\n");
    steps.flush();
    String answer = answers.readLine();
    if (answer == null || answer.startsWith("{\"error\"")) throw new AssertionError("the step got " + answer);
    return answer;
  }

  private static TableName fill(String name) throws IOException {
    step("{'op':'create','table':'%s','families':[{'NAME':'f'}],'splits':['r00000004']}", name);
    step("{'op':'load','table':'%s','prefix':'r','rows':8,'columns':['f:a','f:b','f:c'],'value_bytes':9}", name);
    return TableName.valueOf(name);
  }

  private static List<String> cells(ResultScanner scanner) {
    List<String> cells = new ArrayList<>();
    try (scanner) {
      for (Result result : scanner) {
        if (result.isCursor()) continue;
        for (Cell cell : result.rawCells())
          cells.add(new String(result.getRow(), UTF_8) + "/" + new String(CellUtil.cloneQualifier(cell), UTF_8));
      }
    }
    return cells;
  }

  private static int count(String text, String part) {
    return text.split(part, -1).length - 1;
  }

  private static void shake(Connection blocking, AsyncConnection async, int seeds) throws IOException {
    List<List<String>> expected = new ArrayList<>();
    try (Table calm = blocking.getTable(fill("calm"))) {
      for (Supplier<Scan> scan : SCANS) expected.add(cells(calm.getScanner(scan.get())));
    }
    StringBuilder all = new StringBuilder();
    for (int seed = 0; seed < seeds; seed++) {
      TableName name = fill("t" + seed);
      step("{'op':'scans','reset':true}");
      step("{'op':'shake','seed':%d}", seed);
      for (int i = 0; i < 2 * SCANS.size(); i++) {
        int which = (seed + i) % SCANS.size();
        Scan scan = SCANS.get(which).get();
        try (Table table = blocking.getTable(name)) {
          List<String> got =
              cells((seed + i) % 2 == 0 ? table.getScanner(scan) : async.getTable(name).getScanner(scan));
          if (!got.equals(expected.get(which))) throw new IllegalStateException("got " + got);
        } catch (RuntimeException e) {
          throw new AssertionError("scan " + (i + 1) + " failed after " + step("{'op':'shake'}"), e);
        }
      }
      all.append(step("{'op':'shake','stop':true}"));
      String listed = step("{'op':'scans','table':'%s'}", name);
      if (count(listed, "\"number\"") != 2 * SCANS.size())
        throw new AssertionError("seed " + seed + " does not list each scan once: " + listed);
    }
    for (String kind : List.of("inside row", "empty heartbeat", "lease was lost", "region moved", "was split")) {
      System.out.println(count(all.toString(), kind) + " " + kind);
      if (all.indexOf(kind) < 0) throw new AssertionError("no event says \"" + kind + "\"");
    }
  }

  public static void main(String[] arguments) throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.RpcConnectionRegistry");
    conf.set("hbase.client.bootstrap.servers", arguments[0]);
    conf.setInt("hbase.client.retries.number", 1);
    conf.setInt("hbase.client.pause", 1);
    PrintStream errors = System.err;
    String[] control = arguments[1].split(":");
    try (Socket socket = new Socket(control[0], Integer.parseInt(control[1]));
        Connection blocking = ConnectionFactory.createConnection(conf);
        AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
      answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      steps = new OutputStreamWriter(socket.getOutputStream(), UTF_8);
      // The blocking client prints a stack trace for each scanner that it loses.
      System.setErr(new PrintStream(OutputStream.nullOutputStream()));
      shake(blocking, async, Integer.parseInt(arguments[2]));
    } finally {
      System.setErr(errors);
    }
  }
}
