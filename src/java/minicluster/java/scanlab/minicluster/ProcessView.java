package scanlab.minicluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableDescriptors;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ClusterConnection;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import scanlab.View;

/** What the views of a master and of a region server share. P is HBase's class for it, and T that of its thread. */
public abstract class ProcessView<P, T extends Thread> implements View.Advice {
  final Cluster cluster;
  private volatile boolean aborted;
  private P view;
  private T thread;

  ProcessView(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public String instead() {
    return "use Admin, MiniHBaseCluster or its getScanLab()";
  }

  public abstract ServerName getServerName();

  public abstract boolean isStopped();

  abstract void end(boolean cleanly) throws IOException;

  abstract P newView();

  abstract T newThread();

  public synchronized P view() {
    if (view == null) {
      view = newView();
    }
    return view;
  }

  public synchronized T thread() {
    if (thread == null) {
      thread = newThread();
      thread.setDaemon(true);
      thread.start();
    }
    return thread;
  }

  public void run() {
    cluster.runUntil(this::isStopped);
  }

  /** It has stopped on return, as after {@link #abort}. */
  public void stop(String why) {
    endOnce(true);
  }

  public void abort(String why) {
    aborted = true;
    endOnce(false);
  }

  public void abort(String why, Throwable cause) {
    abort(why);
  }

  private void endOnce(boolean cleanly) {
    try {
      if (!isStopped()) {
        end(cleanly);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isAborted() {
    return aborted;
  }

  public boolean isStopping() {
    return isStopped();
  }

  public boolean isOnline() {
    return !isStopped();
  }

  /** It is online from the moment that a test can have it. */
  public void waitForServerOnline() {}

  public Configuration getConfiguration() {
    return cluster.conf;
  }

  public Connection getConnection() throws IOException {
    return cluster.lab.connection();
  }

  public ClusterConnection getClusterConnection() throws IOException {
    return (ClusterConnection) getConnection();
  }

  public String getClusterId() throws IOException {
    return admin().getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID)).getClusterId();
  }

  Admin admin() throws IOException {
    return getConnection().getAdmin();
  }

  public Path getDataRootDir() {
    return new Path(cluster.conf.get(HConstants.HBASE_DIR));
  }

  public FileSystem getFileSystem() throws IOException {
    return getDataRootDir().getFileSystem(cluster.conf);
  }

  public ZKWatcher getZooKeeper() throws IOException {
    return cluster.watcher();
  }

  public TableDescriptors getTableDescriptors() {
    return View.of(TableDescriptors.class, new Descriptors());
  }

  @Override
  public String toString() {
    return getServerName().toString();
  }

  private final class Descriptors {
    public boolean exists(TableName table) throws IOException {
      return admin().tableExists(table);
    }

    public TableDescriptor get(TableName table) throws IOException {
      return exists(table) ? admin().getDescriptor(table) : null;
    }
  }

  /** The server removes a file as soon as nothing needs it, so a round of cleaning has only to wait for that call. */
  final class Cleaning {
    public void chore() {
      cluster.members();
    }

    public void choreForTesting() {
      chore();
    }

    public CompletableFuture<Boolean> triggerCleanerNow() {
      chore();
      return CompletableFuture.completedFuture(true);
    }
  }
}
