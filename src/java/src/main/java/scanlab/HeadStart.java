package scanlab;

import java.util.concurrent.CountDownLatch;

/**
 * Most of a JVM's first test goes to loading HBase's client. While the caller reads its settings and starts the
 * server, another core loads the largest parts. Nothing here reads a setting or opens anything.
 */
final class HeadStart extends Thread {
  private static final String HBASE = "org.apache.hadoop.hbase.";
  private static final String NETTY = "org.apache.hbase.thirdparty.io.netty.";
  private static final String MESSAGES = HBASE + "shaded.protobuf.generated.";
  /** In the order in which a client needs them. */
  private static final String[] LARGE_CLASSES = {
      HBASE + "client.ConnectionImplementation", NETTY + "util.internal.PlatformDependent",
      "org.apache.zookeeper.ZooKeeper", HBASE + "shaded.protobuf.ProtobufUtil", NETTY + "channel.nio.NioEventLoop",
      HBASE + "client.HBaseAdmin", HBASE + "client.HTable", HBASE + "shaded.protobuf.RequestConverter",
      NETTY + "buffer.Unpooled", NETTY + "buffer.AbstractByteBufAllocator", NETTY + "buffer.ByteBufUtil",
      NETTY + "channel.DefaultChannelPipeline", MESSAGES + "HBaseProtos$TableSchema$Builder",
      HBASE + "MetaTableAccessor", MESSAGES + "ClientProtos$Scan$Builder", MESSAGES + "ClientProtos$ScanRequest$Builder",
      MESSAGES + "ClientProtos$ScanResponse$Builder", MESSAGES + "ClientProtos$Result$Builder",
      MESSAGES + "ClientProtos$MutationProto$Builder"};

  private static HeadStart only;

  private final CountDownLatch initialised = new CountDownLatch(1);
  private volatile ExceptionInInitializerError failure;

  private HeadStart() {
    super("scanlab-head-start");
    setDaemon(true);
  }

  static synchronized void begin() {
    if (only == null && Runtime.getRuntime().availableProcessors() > 1) {
      HeadStart thread = new HeadStart();
      thread.start();
      only = thread;
    }
  }

  /** Before a user's code runs again, since two threads that initialise protobuf's classes can deadlock. */
  static synchronized void await() {
    if (only == null) {
      return;
    }
    try {
      only.initialised.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (only.failure != null) {
      throw only.failure; // the client would now be told only that the class is missing
    }
  }

  @Override
  public void run() {
    try {
      load(MESSAGES + "MasterProtos", true);
    } finally {
      initialised.countDown();
    }
    for (String name : LARGE_CLASSES) {
      load(name, false);
    }
  }

  private void load(String name, boolean initialise) {
    try {
      // Asking for its members has a class verified, and runs none of its code.
      Class.forName(name, initialise, HeadStart.class.getClassLoader()).getDeclaredConstructors();
    } catch (ExceptionInInitializerError e) {
      failure = e;
    } catch (ClassNotFoundException | LinkageError e) {
      // Another release of the client, which loads what it needs itself.
    }
  }
}
