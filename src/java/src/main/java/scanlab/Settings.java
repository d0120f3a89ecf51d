package scanlab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.security.UserGroupInformation;

/** Divides one Configuration between the server and its clients, as a shared hbase-site.xml is. */
final class Settings {
  private static final String REGISTRY_KEY = "hbase.client.registry.impl";
  private static final String ZOOKEEPER_REGISTRY = "org.apache.hadoop.hbase.client.ZKConnectionRegistry";
  private static final String MASTERS_KEY = "hbase.coprocessor.master.classes";
  private static final String COPROCESSORS = "org.apache.hadoop.hbase.coprocessor.";

  private Settings() {}

  /** HBase's usual Configuration with these, each "key=value", on top. */
  static Configuration parse(String... settings) {
    Configuration conf = HBaseConfiguration.create();
    byKey(Arrays.asList(settings)).forEach(conf::set);
    return conf;
  }

  /** The last of a key wins. */
  static Map<String, String> byKey(List<String> settings) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String setting : settings) {
      int equals = Objects.requireNonNull(setting, "setting").indexOf('=');
      if (equals < 1) {
        throw new IllegalArgumentException("a setting is key=value, not \"" + setting + "\"");
      }
      values.put(setting.substring(0, equals).trim(), setting.substring(equals + 1).trim());
    }
    return values;
  }

  /** The server has its own defaults, so it gets only what the user chose. */
  static List<String> forServer(Configuration conf) {
    List<String> settings = new ArrayList<>();
    for (Map.Entry<String, String> entry : conf) {
      if (chosen(conf, entry.getKey())) {
        String key = entry.getKey();
        settings.add(key + "=" + (key.equals(MASTERS_KEY) ? loadedByMaster(conf) : conf.get(key)));
      }
    }
    settings.add("scanlab.coprocessor.host=true");
    return settings;
  }

  /** HBase's master skips a class that is no coprocessor of a master's, such as a region's observer. */
  private static String loadedByMaster(Configuration conf) {
    return conf.getTrimmedStringCollection(MASTERS_KEY).stream().filter(name -> {
      try {
        Class<?> type = conf.getClassByName(name);
        return conf.getClassByName(COPROCESSORS + "MasterCoprocessor").isAssignableFrom(type)
            || conf.getClassByName(COPROCESSORS + "CoprocessorService").isAssignableFrom(type);
      } catch (ClassNotFoundException | LinkageError e) {
        return true; // for the server to judge by its name
      }
    }).collect(Collectors.joining(","));
  }

  /** Replaces every way by which a client finds its cluster, so that none leads to another one. */
  static void pointAtServer(Configuration conf, int rpcPort, int zooKeeperPort) {
    setAddresses(conf, rpcPort, zooKeeperPort);
    conf.set(REGISTRY_KEY, ZOOKEEPER_REGISTRY);
    conf.set("hbase.security.authentication", "simple");
    nameTheUserIfHadoopCannot(conf);
    // The server is ready again as soon as it has refused a call. How often the client tries is left alone.
    long usualPause = HConstants.DEFAULT_HBASE_CLIENT_PAUSE;
    if (conf.getLong(HConstants.HBASE_CLIENT_PAUSE, usualPause) == usualPause) {
      conf.setLong(HConstants.HBASE_CLIENT_PAUSE, 0);
    }
    // A ZooKeeper on this machine that does not answer has been closed.
    conf.setIfUnset("zookeeper.recovery.retry", "0");
  }

  static void setAddresses(Configuration conf, int rpcPort, int zooKeeperPort) {
    setZooKeeper(conf, "127.0.0.1", zooKeeperPort);
    conf.set("hbase.client.bootstrap.servers", "127.0.0.1:" + rpcPort);
    conf.set("hbase.masters", "127.0.0.1:" + rpcPort);
  }

  /** Unless the user has chosen a root. It counts as a default, so that another server does not inherit it. */
  static void pointAtSnapshots(Configuration conf, NativeServer server) throws IOException {
    if (!chosen(conf, HConstants.HBASE_DIR)) {
      conf.set(HConstants.HBASE_DIR, "file://" + server.snapshotRoot(), "scanlab-default.xml");
    }
  }

  static void pointAtZooKeeper(Configuration conf, String quorum, int port) {
    setZooKeeper(conf, quorum, port);
    conf.set(REGISTRY_KEY, ZOOKEEPER_REGISTRY);
    nameTheUserIfHadoopCannot(conf);
  }

  /** Older JDKs are not asked: that, or running any code of LocalUser, sets Hadoop up before the caller can. */
  private static void nameTheUserIfHadoopCannot(Configuration conf) {
    if (Double.parseDouble(System.getProperty("java.specification.version")) < 23) {
      return;
    }
    try {
      UserGroupInformation.getCurrentUser();
    } catch (UnsupportedOperationException e) {
      conf.setIfUnset("hbase.client.userprovider.class", LocalUser.class.getName());
    } catch (IOException e) {
      // The client will say so itself.
    }
  }

  private static void setZooKeeper(Configuration conf, String quorum, int port) {
    conf.set(HConstants.ZOOKEEPER_QUORUM, quorum);
    conf.setInt(HConstants.ZOOKEEPER_CLIENT_PORT, port);
    // This one wins if it is there. Unset, it would come back when the Configuration reloads its files.
    if (conf.get(HConstants.CLIENT_ZOOKEEPER_QUORUM) != null) {
      conf.set(HConstants.CLIENT_ZOOKEEPER_QUORUM, quorum);
      conf.setInt(HConstants.CLIENT_ZOOKEEPER_CLIENT_PORT, port);
    }
  }

  private static boolean chosen(Configuration conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return conf.getRaw(key) != null
        && (sources == null || !sources[sources.length - 1].endsWith("-default.xml"));
  }
}
