package scanlab;

import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.UserProvider;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Tells HBase's client who is calling where Hadoop cannot: its older releases ask Subject.getSubject(), which throws
 * by default from JDK 23 on.
 */
final class LocalUser extends UserProvider {
  @Override
  public User getCurrent() {
    String name = System.getenv().getOrDefault("HADOOP_USER_NAME",
        System.getProperty("HADOOP_USER_NAME", System.getProperty("user.name")));
    return create(UserGroupInformation.createRemoteUser(name));
  }
}
