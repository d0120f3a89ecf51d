import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.client.metrics.ScanMetrics;
import org.apache.hadoop.hbase.exceptions.ConnectionClosedException;
import org.apache.hadoop.hbase.filter.*;

/** Faults that are armed through the control port, as the stock client meets them. */
final class FaultChecks extends Checks {
  private static final String ALL_ROWS = "r00 r01 r02 r03 r04 r05";
  private static String controlAddress;

  static void faultChecks(String address) {
    controlAddress = address;
    check("fault.serverBusyIsRetried", () -> {
      ScanMetrics m = survives("server_busy");
      equal(List.of(1L, 1L), List.of(m.countOfRPCRetries.get(), m.countOfRegions.get()));
    });
    for (String kind : List.of("reply_lost", "lease_lapsed", "region_moved", "read_error", "damaged_block")) {
      check("fault.reopensAfter." + kind, () -> equal(2L, survives(kind).countOfRegions.get()));
    }
    check("fault.regionSplitLeavesTwo", () -> {
      Table t = armed("region_split", "'call':2");
      equal(ALL_ROWS, rows(t, new Scan().setCaching(2)));
      equal(2, admin.getRegions(t.getName()).size());
    });
    check("fault.slowScanSendsHeartbeats", () -> {
      Table t = armed("slow_scan", "'always':true,'ms_per_cell':20000");
      equal(ALL_ROWS, rows(t, new Scan()));
      equal(true, step("{'op':'counters','table':'%s'}", t.getName()).contains("heartbeats"));
      step("{'op':'clock','set':%d,'running':true}", System.currentTimeMillis());
    });
    check("fault.reopeningRestartsAPageFilter", () -> equal("r00 r01 r02 r03 r04",
        rows(armed("lease_lapsed", "'call':2"), new Scan().setCaching(2).setFilter(new PageFilter(3)))));
    check("fault.alwaysBusy", () -> givesUp("server_busy", CallQueueTooBigException.class));
    check("fault.alwaysMoving", () -> givesUp("region_moved", NotServingRegionException.class));
    check("fault.alwaysLost", () -> givesUp("reply_lost", ConnectionClosedException.class));
    check("fault.asyncScanSurvives", () -> {
      try (AsyncConnection async = ConnectionFactory.createAsyncConnection(conf).get()) {
        for (String kind : List.of("server_busy", "reply_lost", "lease_lapsed", "region_moved", "region_split")) {
          TableName name = armed(kind, "'call':2").getName();
          equal(ALL_ROWS, rows(async.getTable(name).scanAll(new Scan().setCaching(2)).get()));
        }
      }
    });
  }

  /** Scans through one fault in mid-scan, which must lose and repeat nothing. */
  static ScanMetrics survives(String kind) throws IOException {
    Scan scan = new Scan().setCaching(2).setScanMetricsEnabled(true);
    try (ResultScanner scanner = armed(kind, "'call':2").getScanner(scan)) {
      equal(ALL_ROWS, rows(List.of(scanner.next(100))));
      return scanner.getScanMetrics();
    }
  }

  static void givesUp(String kind, Class<? extends Exception> cause) throws IOException {
    Table t = armed(kind, "'always':true");
    try {
      rows(t, new Scan());
    } catch (RetriesExhaustedException e) {
      equal(true, e.toString().contains(cause.getSimpleName()));
      step("{'op':'clear_faults','table':'%s'}", t.getName());
      equal(ALL_ROWS, rows(t, new Scan()));
      return;
    }
    throw new AssertionError("the scan succeeded");
  }

  static Table armed(String kind, String fields) throws IOException {
    Table t = filled(6);
    step("{'op':'fault','table':'%s','kind':'%s',%s}", t.getName(), kind, fields);
    return t;
  }

  /** Runs a step that is written with single quotes, and returns its answer. */
  static String step(String format, Object... values) throws IOException {
    String[] address = controlAddress.split(":");
    try (Socket socket = new Socket(address[0], Integer.parseInt(address[1]))) {
      socket.getOutputStream().write(toBytes(String.format(format, values).replace('\'', '"') + "\n"));
      String answer =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8)).readLine();
      if (answer == null || answer.contains("\"error\"")) throw new AssertionError("the step got " + answer);
      return answer;
    }
  }
}
