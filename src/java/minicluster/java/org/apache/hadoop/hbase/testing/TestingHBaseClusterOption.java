package org.apache.hadoop.hbase.testing;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.StartMiniClusterOption;

/** What {@link TestingHBaseCluster} to make. An external HDFS or ZooKeeper is refused when it starts. */
public final class TestingHBaseClusterOption {
  final StartMiniClusterOption sizes;
  private final Configuration conf;
  private final String externalDfsUri;
  private final String externalZkConnectString;

  private TestingHBaseClusterOption(Builder chosen) {
    sizes = chosen.sizes.build();
    conf = chosen.conf;
    externalDfsUri = chosen.externalDfsUri;
    externalZkConnectString = chosen.externalZkConnectString;
  }

  public static Builder builder() {
    return new Builder();
  }

  public int getNumMasters() {
    return sizes.getNumMasters();
  }

  public int getNumAlwaysStandByMasters() {
    return sizes.getNumAlwaysStandByMasters();
  }

  public int getNumRegionServers() {
    return sizes.getNumRegionServers();
  }

  public List<Integer> getRsPorts() {
    return sizes.getRsPorts();
  }

  public int getNumDataNodes() {
    return sizes.getNumDataNodes();
  }

  public String[] getDataNodeHosts() {
    return sizes.getDataNodeHosts();
  }

  public int getNumZkServers() {
    return sizes.getNumZkServers();
  }

  public boolean isCreateRootDir() {
    return sizes.isCreateRootDir();
  }

  public boolean isCreateWALDir() {
    return sizes.isCreateWALDir();
  }

  public Configuration conf() {
    return conf;
  }

  public String getExternalDfsUri() {
    return externalDfsUri;
  }

  public String getExternalZkConnectString() {
    return externalZkConnectString;
  }

  public static final class Builder {
    private final StartMiniClusterOption.Builder sizes = StartMiniClusterOption.builder();
    private Configuration conf;
    private String externalDfsUri;
    private String externalZkConnectString;

    private Builder() {}

    public TestingHBaseClusterOption build() {
      return new TestingHBaseClusterOption(this);
    }

    public Builder numWorkers(int count) {
      return numRegionServers(count).numDataNodes(count);
    }

    public Builder numMasters(int value) {
      sizes.numMasters(value);
      return this;
    }

    public Builder numAlwaysStandByMasters(int value) {
      sizes.numAlwaysStandByMasters(value);
      return this;
    }

    public Builder numRegionServers(int value) {
      sizes.numRegionServers(value);
      return this;
    }

    public Builder rsPorts(List<Integer> value) {
      sizes.rsPorts(value);
      return this;
    }

    public Builder numDataNodes(int value) {
      sizes.numDataNodes(value);
      return this;
    }

    public Builder dataNodeHosts(String[] value) {
      sizes.dataNodeHosts(value);
      return this;
    }

    public Builder numZkServers(int value) {
      sizes.numZkServers(value);
      return this;
    }

    public Builder createRootDir(boolean value) {
      sizes.createRootDir(value);
      return this;
    }

    public Builder createWALDir(boolean value) {
      sizes.createWALDir(value);
      return this;
    }

    public Builder conf(Configuration value) {
      conf = value;
      return this;
    }

    public Builder useExternalDfs(String value) {
      externalDfsUri = value;
      return this;
    }

    public Builder useExternalZooKeeper(String value) {
      externalZkConnectString = value;
      return this;
    }
  }
}
