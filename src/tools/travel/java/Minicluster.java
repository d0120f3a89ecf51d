import static org.junit.Assert.assertEquals;

import java.io.IOException;
import org.apache.hadoop.hbase.HBaseTestingUtility;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.After;
import org.junit.Test;

/** The frame of a printed JUnit test. */
abstract class Minicluster extends Helpers {
  final HBaseTestingUtility util = new HBaseTestingUtility();

  volatile long now;

  @After
  public void stopCluster() throws Exception {
    EnvironmentEdgeManager.reset();
    util.shutdownMiniCluster();
  }

  /** The scenario's clock stamps and expires cells. HBase's own waits need the real one. */
  long currentTime() {
    StackTraceElement[] stack = new Throwable().getStackTrace();
    int at = 1;
    while (stack[at].getMethodName().equals("currentTime")) {
      at++;
    }
    String caller = stack[at].getClassName() + "#" + stack[at].getMethodName();
    boolean writes = Thread.currentThread().getName().startsWith("RpcServer.default")
      && (caller.endsWith("#doMiniBatchMutate") || caller.endsWith("Operation$1#<init>")
        || caller.endsWith("#checkAndMutateInternal"));
    boolean expires = caller.endsWith(".StoreScanner#<init>") || caller.endsWith("#removeUnneededFiles");
    return writes || expires || !caller.startsWith("org.apache.") ? now : System.currentTimeMillis();
  }

  /** Compacts every region, or the one that holds the row. */
  void compact(TableName table, boolean major, byte[]... row) throws IOException {
    for (HRegion region : util.getMiniHBaseCluster().getRegions(table)) {
      if (region.getTableDescriptor().isCompactionEnabled()
        && (row.length == 0 || region.getRegionInfo().containsRow(row[0]))) {
        region.compact(major);
      }
      for (HStore store : region.getStores()) {
        store.closeAndArchiveCompactedFiles();
      }
    }
  }

  TableName name(String table) {
    return TableName.valueOf(table);
  }
}
