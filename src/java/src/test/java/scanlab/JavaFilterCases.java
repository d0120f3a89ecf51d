package scanlab;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.filter.SingleColumnValueExcludeFilter;
import org.apache.hadoop.hbase.filter.SkipFilter;
import org.apache.hadoop.hbase.filter.ValueFilter;
import org.apache.hadoop.hbase.filter.WhileMatchFilter;
import scanlab.JavaFilterDice.Habit;
import scanlab.JavaFilterSamples.LastByte;

/** Reads with custom filters, which give the same answers through any connection to a server in this JVM. */
final class JavaFilterCases {
  private static final TableName IN_MEMORY = TableName.valueOf("in_memory");
  private static final TableName FLUSHED = TableName.valueOf("flushed");
  private static final List<String> METRICS = Arrays.asList("RPC_CALLS", "REGIONS_SCANNED", "ROWS_SCANNED",
      "ROWS_FILTERED", "BYTES_IN_RESULTS", "BLOCK_BYTES_SCANNED");
  private static final int ROWS = 12;

  private JavaFilterCases() {}

  /** What a read gave and cost, and the calls that its filters noted. */
  static final class Answer {
    final List<String> results = new ArrayList<>();
    final List<Long> metrics = new ArrayList<>();
    final List<String> calls = new ArrayList<>();

    void add(Result result) {
      StringBuilder text = new StringBuilder(result.mayHaveMoreCellsInRow() ? "part" : "row");
      for (Cell cell : result.isEmpty() ? new Cell[0] : result.rawCells()) {
        text.append(' ').append(JavaFilterDice.text(cell));
      }
      results.add(text.toString());
    }

    private static String digest(List<String> lines) {
      CRC32 sum = new CRC32();
      sum.update(toBytes(String.join("\n", lines)));
      return String.format("%d/%08x", lines.size(), sum.getValue());
    }

    @Override
    public String toString() {
      return "results " + digest(results) + " metrics " + metrics + " calls " + digest(calls);
    }
  }

  interface Read {
    void run(Connection connection, Answer answer) throws IOException;

    default Answer answer(Connection connection) throws IOException {
      Answer answer = new Answer();
      JavaFilterDice.CALLS.clear();
      run(connection, answer);
      answer.calls.addAll(JavaFilterDice.CALLS);
      return answer;
    }
  }

  private static byte[] row(int number) {
    return toBytes("r" + (char) ('a' + number));
  }

  static void load(Connection connection) throws IOException {
    try (Admin admin = connection.getAdmin()) {
      for (TableName name : Arrays.asList(IN_MEMORY, FLUSHED)) {
        TableDescriptorBuilder descriptor = TableDescriptorBuilder.newBuilder(name);
        for (String family : Arrays.asList("f", "g")) {
          descriptor.setColumnFamily(
              ColumnFamilyDescriptorBuilder.newBuilder(toBytes(family)).setMaxVersions(3).setBlocksize(1024).build());
        }
        admin.createTable(descriptor.build(), new byte[][] {row(8)});
        try (Table table = connection.getTable(name)) {
          fill(table);
        }
      }
      admin.flush(FLUSHED);
    }
  }

  private static void fill(Table table) throws IOException {
    Random random = new Random(1);
    for (int number = 0; number < ROWS; number++) {
      Put put = new Put(row(number));
      for (int i = 0; i < 9; i++) {
        put.addColumn(toBytes(i % 3 == 0 ? "g" : "f"), toBytes("" + (char) ('a' + random.nextInt(4))), 1 + i,
            toBytes("v" + random.nextInt(10)));
      }
      table.put(put);
    }
    table.delete(new Delete(row(3)).addColumns(toBytes("f"), toBytes("b"), 5));
  }

  private static Read scan(TableName name, Scan scan) {
    return (connection, answer) -> {
      try (Table table = connection.getTable(name);
          ResultScanner scanner = table.getScanner(new Scan(scan).setScanMetricsEnabled(true))) {
        scanner.forEach(answer::add);
        Map<String, Long> metrics = scanner.getScanMetrics().getMetricsMap();
        METRICS.forEach(metric -> answer.metrics.add(metrics.get(metric)));
      }
    };
  }

  /** Alone, in a batch, and as the condition of a delete that finds nothing to delete. */
  private static Read gets(TableName name, Filter filter) {
    return (connection, answer) -> {
      try (Table table = connection.getTable(name)) {
        answer.add(table.get(new Get(row(1)).setFilter(filter)));
        answer.add(table.get(new Get(toBytes("absent")).setFilter(filter)));
        List<Get> batch = Arrays.asList(new Get(row(2)).setFilter(filter), new Get(row(5)).setFilter(filter));
        Arrays.stream(table.get(batch)).forEach(answer::add);
        Delete delete = new Delete(row(4)).addColumn(toBytes("f"), toBytes("z"), 1);
        answer.results.add("" + table.checkAndMutate(CheckAndMutate.newBuilder(row(4)).ifMatches(filter).build(delete))
            .isSuccess());
      }
    };
  }

  private static Map<String, Filter> samples() {
    Filter rowSet = new JavaFilterSamples.RowSet("rb,rf,rfx,rj");
    Map<String, Filter> all = new LinkedHashMap<>();
    all.put("a set of rows", rowSet);
    all.put("a set of rows in an OR", new FilterList(FilterList.Operator.MUST_PASS_ONE, rowSet, new PrefixFilter(row(3))));
    all.put("deprecated overloads", new JavaFilterSamples.OldStyle());
    all.put("added cells", new JavaFilterSamples.Totals());
    all.put("a kept cell", new JavaFilterSamples.Newest());
    all.put("renamed columns", new JavaFilterSamples.Renaming());
    all.put("an inherited parseFrom", new JavaFilterSamples.ForgetfulPrefix(row(5)));
    all.put("a subclass of a stock filter", new JavaFilterSamples.Unless(toBytes("v4")));
    all.put("a filter within", new JavaFilterSamples.Not(new ValueFilter(CompareOperator.LESS, new LastByte(toBytes("5")))));
    all.put("a comparator of rows", new RowFilter(CompareOperator.GREATER, new LastByte(toBytes("d"))));
    all.put("a comparator of values", new ValueFilter(CompareOperator.LESS_OR_EQUAL, new LastByte(toBytes("5"))));
    all.put("a comparator of one column", new SingleColumnValueExcludeFilter(toBytes("f"), toBytes("a"),
        CompareOperator.NOT_EQUAL, new LastByte(toBytes("3"))));
    return all;
  }

  private static Filter randomFilter(Random random, int habits, int depth) {
    int kind = random.nextInt(depth > 0 ? 12 : 7);
    if (kind < 6) {
      int own = habits & (random.nextInt() | Habit.WHOLE_ROWS.bit() * random.nextInt(2));
      int seed = random.nextInt(1000);
      return kind < 4 ? new JavaFilterDice(seed, own) : new JavaFilterDice.Hinting(seed, own);
    }
    if (kind == 6) {
      Filter[] stock = {new KeyOnlyFilter(), new ColumnPrefixFilter(toBytes("b")), new PageFilter(3)};
      return stock[random.nextInt(stock.length)];
    }
    if (kind == 7) {
      Filter member = randomFilter(random, habits & ~Habit.SEEKS.bit(), 0);
      return random.nextBoolean() ? new SkipFilter(member) : new WhileMatchFilter(member);
    }
    FilterList list = new FilterList(FilterList.Operator.values()[kind % 2]);
    for (int i = 2 + random.nextInt(2); i > 0; i--) { // HBase's AND throws on a member without a hint
      list.addFilter(randomFilter(random, habits & ~Habit.SEEKS_NOWHERE.bit(), depth - 1));
    }
    return list;
  }

  private static Read randomRead(int seed) {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    TableName table = random.nextBoolean() ? IN_MEMORY : FLUSHED;
    Scan scan = new Scan().setReversed(random.nextInt(4) == 0).readVersions(1 + random.nextInt(3));
    // Moved to a later row, a cell would send HBase's reversed scan back to the same one for ever.
    int habits = scan.isReversed() || random.nextInt(3) > 0 ? ~Habit.CHANGES_KEYS.bit() : ~0;
    Filter filter = randomFilter(random, habits, 2);
    if (random.nextInt(6) == 0) {
      return gets(table, filter);
    }
    scan.setLoadColumnFamiliesOnDemand(!scan.isReversed() && random.nextInt(3) == 0);
    switch (random.nextInt(8)) {
      case 0:
        scan.setCaching(2);
        break;
      case 1:
        scan.setMaxResultSize(300).setAllowPartialResults(true);
        break;
      case 2:
        scan.setBatch(filter.hasFilterRow() ? -1 : 2);
        break;
      case 3:
        scan.addColumn(toBytes("f"), toBytes("a")).addColumn(toBytes("f"), toBytes("c")).addFamily(toBytes("g"));
        break;
      case 4:
        scan.withStartRow(row(scan.isReversed() ? 9 : 2)).withStopRow(row(scan.isReversed() ? 2 : 9));
        break;
      case 5:
        scan.setRaw(true).setLimit(5);
        break;
      default:
    }
    return scan(table, scan.setFilter(filter));
  }

  /** In the order in which to run them. */
  static Map<String, Read> all(int randomReads) {
    Map<String, Read> reads = new LinkedHashMap<>();
    samples().forEach((name, filter) -> {
      for (TableName table : Arrays.asList(IN_MEMORY, FLUSHED)) {
        reads.put(name + ", " + table, scan(table, new Scan().setFilter(filter)));
        reads.put(name + ", " + table + ", reversed", scan(table, new Scan().setReversed(true).setFilter(filter)));
        reads.put(name + ", " + table + ", two columns", scan(table, new Scan().addColumn(toBytes("f"), toBytes("a"))
            .addColumn(toBytes("f"), toBytes("b")).withStopRow(toBytes("rfx")).setCaching(1).setFilter(filter)));
        reads.put(name + ", " + table + ", gets", gets(table, filter));
      }
    });
    for (int seed = 0; seed < randomReads; seed++) {
      reads.put("seed " + seed, randomRead(seed));
    }
    return reads;
  }
}
