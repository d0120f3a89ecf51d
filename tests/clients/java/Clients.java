import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;

/** The settings that point a stock client at a server. */
final class Clients {
  private Clients() {}

  /** `registry` is "rpc" or "zookeeper", and `address` is that port's. All other settings are defaults. */
  static Configuration configure(String registry, String address) {
    Configuration conf = HBaseConfiguration.create();
    if (registry.equals("zookeeper")) {
      conf.set("hbase.zookeeper.quorum", address);
    } else {
      conf.set("hbase.client.registry.impl", "org.apache.hadoop.hbase.client.RpcConnectionRegistry");
      conf.set("hbase.client.bootstrap.servers", address);
    }
    return conf;
  }

  /** Makes a call that is going to fail do so soon. */
  static Configuration impatient(Configuration conf) {
    conf.setInt("hbase.client.pause", 10);
    conf.setInt("hbase.client.retries.number", 6);
    conf.setInt("zookeeper.recovery.retry", 3);
    return conf;
  }
}
