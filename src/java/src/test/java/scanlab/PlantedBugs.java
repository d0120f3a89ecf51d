package scanlab;

import static org.apache.hadoop.hbase.util.Bytes.toBytes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.PageFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** Client code that is right as long as nothing disturbs its scans. Each reads a table of orders. */
enum PlantedBugs {
  COUNTS_RESULTS_AS_ROWS {
    @Override
    Object read(Table orders, int pageSize) throws IOException {
      return all(orders, new Scan().setAllowPartialResults(true)).size();
    }
  },

  READS_A_SECOND_COLUMN_FROM_A_PIECE {
    @Override
    Object read(Table orders, int pageSize) throws IOException {
      long total = 0;
      for (Result order : all(orders, new Scan().setAllowPartialResults(true))) {
        if (order.containsColumn(F, PRICE)) {
          total += Bytes.toLong(order.getValue(F, PRICE)) * Bytes.toLong(order.getValue(F, QUANTITY));
        }
      }
      return total;
    }
  },

  TAKES_A_CURSOR_FOR_A_ROW {
    @Override
    Object read(Table orders, int pageSize) throws IOException {
      return all(orders, new Scan().setNeedCursorResult(true)).size();
    }
  },

  TAKES_A_PAGE_FILTER_FOR_A_LIMIT {
    @Override
    Object read(Table orders, int pageSize) throws IOException {
      return all(orders, new Scan().setFilter(new PageFilter(pageSize))).size();
    }
  },

  RESUMES_AFTER_A_ROW_THAT_WAS_CUT {
    @Override
    Object read(Table orders, int pageSize) throws IOException {
      int cells = 0;
      for (Scan scan = new Scan();;) {
        try (ResultScanner scanner = orders.getScanner(scan.setAllowPartialResults(true))) {
          Result[] page = scanner.next(pageSize);
          for (Result piece : page) {
            cells += piece.size();
          }
          if (page.length < pageSize) {
            return cells;
          }
          scan = new Scan().withStartRow(page[pageSize - 1].getRow(), false);
        }
      }
    }
  },

  TAKES_A_SHORT_BATCH_FOR_THE_LAST {
    @Override
    Object read(Table orders, int pageSize) throws Exception {
      CompletableFuture<Integer> done = new CompletableFuture<>();
      try (AsyncConnection client = ConnectionFactory.createAsyncConnection(orders.getConfiguration()).get()) {
        client.getTable(orders.getName()).scan(new Scan().setCaching(pageSize), new AdvancedScanResultConsumer() {
          private int rows;

          @Override
          public void onNext(Result[] batch, ScanController scan) {
            rows += batch.length;
            if (batch.length < pageSize) {
              scan.terminate();
            }
          }

          @Override
          public void onError(Throwable error) {
            done.completeExceptionally(error);
          }

          @Override
          public void onComplete() {
            done.complete(rows);
          }
        });
        return done.get();
      }
    }
  };

  static final byte[] F = toBytes("f");
  static final byte[] PRICE = toBytes("price");
  static final byte[] QUANTITY = toBytes("quantity");

  abstract Object read(Table orders, int pageSize) throws Exception;

  static List<Result> all(Table table, Scan scan) throws IOException {
    List<Result> results = new ArrayList<>();
    try (ResultScanner scanner = table.getScanner(scan)) {
      for (Result result; (result = scanner.next()) != null;) {
        results.add(result);
      }
    }
    return results;
  }
}
