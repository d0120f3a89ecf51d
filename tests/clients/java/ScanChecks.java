import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.apache.hadoop.hbase.filter.*;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableMapper;
import org.apache.hadoop.hbase.mapreduce.TableOutputFormat;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/** Scans: blocking, asynchronous and by MapReduce. */
final class ScanChecks extends Checks {
  static void scanChecks() {
    check("scan.rangeAcrossRegions", () -> {
      Table t = filled(10, "r03", "r06");
      equal("r02 r03 r04 r05 r06", rows(t, between("r02", "r07").setCaching(2)));
      equal("r03 r04", rows(t, new Scan().withStartRow(toBytes("r02"), false)
          .withStopRow(toBytes("r04"), true)));
    });
    check("scan.reversed", () -> {
      Table t = filled(8, "r03", "r06");
      equal("r07 r06 r05 r04 r03 r02 r01 r00", rows(t, new Scan().setReversed(true).setCaching(2)));
      equal("r06 r05 r04 r03", rows(t, between("r06", "r02").setReversed(true)));
    });
    check("scan.limit", () -> equal("r00 r01 r02 r03", rows(filled(10, "r03"), new Scan().setLimit(4))));
    check("scan.filters", () -> {
      Table t = filled(12, "r05");
      Filter either = new FilterList(FilterList.Operator.MUST_PASS_ONE, new PrefixFilter(toBytes("r1")),
          new SingleColumnValueFilter(F, Q, CompareOperator.EQUAL, toBytes("v3")));
      equal("r03 r10 r11", rows(t, new Scan().setFilter(either)));
      equal(List.of("f:q="), cells(results(t, between("r00", "r01").setFilter(new KeyOnlyFilter()))));
    });
    check("scan.batch", () -> {
      equal(List.of("f:a=1 f:b=1", "f:c=1 f:d=1", "f:e=1"), cells(results(wide(), new Scan().setBatch(2))));
    });
    check("scan.partialResults", () -> {
      List<Result> parts = results(wide(), new Scan().setMaxResultSize(1).setAllowPartialResults(true));
      equal(List.of("f:a=1", "f:b=1", "f:c=1", "f:d=1", "f:e=1"), cells(parts));
      for (Result part : parts.subList(0, 4)) equal(true, part.mayHaveMoreCellsInRow());
    });
    check("scan.partialsJoinedByClient", () -> {
      List<Result> whole = results(wide(), new Scan().setMaxResultSize(1));
      equal(List.of("f:a=1 f:b=1 f:c=1 f:d=1 f:e=1"), cells(whole));
    });
    check("scan.cursorsInsideRow", () -> {
      // The size limit ends each response inside the row, which leaves the client only a position to show.
      List<Result> seen = results(wide(), new Scan().setMaxResultSize(1).setNeedCursorResult(true));
      Result last = seen.remove(seen.size() - 1);
      equal(5, last.size());
      equal(true, seen.size() >= 4);
      for (Result r : seen) equal("wide", Bytes.toString(r.getCursor().getRow()));
    });
    check("scan.cursorsOverFilteredRows", () -> {
      // After four blocks' worth of cells the server pauses to switch read mode, and says where it is.
      Table t = create(TableDescriptorBuilder.newBuilder(newName())
          .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(F).setBlocksize(1024).build()).build());
      for (int i = 0; i < 9; i++) t.put(put("r" + i, "x".repeat(2000)));
      t.put(put("r9", "needle"));
      admin.flush(t.getName());
      List<Result> seen = results(t, new Scan().setNeedCursorResult(true)
          .setFilter(new SingleColumnValueFilter(F, Q, CompareOperator.EQUAL, toBytes("needle"))));
      equal("f:q=needle", cells(seen.remove(seen.size() - 1)));
      equal(false, seen.isEmpty());
      String previous = "r";
      for (Result r : seen) {
        String position = Bytes.toString(r.getCursor().getRow());
        equal(true, position.compareTo(previous) > 0);
        previous = position;
      }
    });
    check("scan.metrics", () -> {
      Scan scan = new Scan().setScanMetricsEnabled(true)
          .setFilter(new SingleColumnValueFilter(F, Q, CompareOperator.GREATER_OR_EQUAL, toBytes("v7")));
      try (ResultScanner scanner = filled(10, "r05").getScanner(scan)) {
        equal(3, scanner.next(100).length);
        ScanMetrics m = scanner.getScanMetrics();
        equal(10L, m.countOfRowsScanned.get());
        equal(7L, m.countOfRowsFiltered.get());
        equal(2L, m.countOfRegions.get());
        equal(2L, m.countOfRPCcalls.get());
      }
    });
    check("scan.renewLease", () -> {
      try (ResultScanner scanner = filled(5).getScanner(new Scan().setCaching(1))) {
        equal("f:q=v0", cells(scanner.next()));
        equal(true, scanner.renewLease());
        equal("f:q=v1", cells(scanner.next()));
        equal("f:q=v2", cells(scanner.next()));
      }
    });
    check("scan.ignoresLaterWrites", () -> {
      Table t = filled(3);
      try (ResultScanner scanner = t.getScanner(new Scan().setCaching(1))) {
        equal("f:q=v0", cells(scanner.next()));
        t.put(List.of(put("r02", "late"), put("r03", "late")));
        equal(List.of("f:q=v1", "f:q=v2"), cells(List.of(scanner.next(10))));
      }
    });
    check("async.putGet", () -> {
      TableName name = table("m").getName();
      try (AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
        AsyncTable<?> t = async.getTable(name);
        t.put(put("a", "1")).thenCompose(done -> t.putAll(List.of(put("b", "2"), put("z", "3")))).get();
        equal("f:q=1", cells(t.get(get("a")).get()));
        equal(List.of("f:q=3", "f:q=2"), cells(t.getAll(List.of(get("z"), get("b"))).get()));
      }
    });
    check("async.scan", () -> {
      TableName name = filled(6, "r02", "r04").getName();
      try (AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
        AsyncTable<?> t = async.getTable(name);
        equal("r00 r01 r02 r03 r04 r05", rows(t.scanAll(new Scan().setCaching(1)).get()));
        equal("r05 r04 r03", rows(t.scanAll(new Scan().setReversed(true).setLimit(3)).get()));
      }
    });
  }

  /** Emits each row as a Put with its value in upper case. */
  public static class UpperCase extends TableMapper<ImmutableBytesWritable, Put> {
    @Override
    protected void map(ImmutableBytesWritable key, Result row, Context context)
        throws IOException, InterruptedException {
      String upper = Bytes.toString(row.value()).toUpperCase(Locale.ROOT);
      context.write(key, put(Bytes.toString(row.getRow()), upper));
    }
  }

  static void mapReduceChecks() {
    check("mapreduce.rowCount", () -> {
      Job job = job(filled(30, "r10", "r20"), new Scan().setCaching(4).setCacheBlocks(false));
      job.setOutputFormatClass(NullOutputFormat.class);
      equal(true, job.waitForCompletion(false));
      equal(30L, job.getCounters().findCounter(TaskCounter.MAP_INPUT_RECORDS).getValue());
      equal(3L, job.getCounters().findCounter("HBaseCounters", "REGIONS_SCANNED").getValue());
    });
    check("mapreduce.writeTable", () -> {
      Table target = table();
      Job job = job(filled(10, "r05"), between("r04", "r07"));
      job.setOutputFormatClass(TableOutputFormat.class);
      job.getConfiguration().set(TableOutputFormat.OUTPUT_TABLE, target.getName().getNameAsString());
      equal(true, job.waitForCompletion(false));
      equal(List.of("f:q=V4", "f:q=V5", "f:q=V6"), cells(results(target, new Scan())));
    });
  }

  static Job job(Table source, Scan scan) throws IOException {
    Job job = Job.getInstance(conf);
    TableMapReduceUtil.initTableMapperJob(source.getName().getNameAsString(), scan, UpperCase.class,
        ImmutableBytesWritable.class, Put.class, job, false);
    job.setNumReduceTasks(0);
    return job;
  }
}
