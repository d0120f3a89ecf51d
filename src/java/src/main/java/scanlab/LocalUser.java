package scanlab;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.UserProvider;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Tells HBase's client who is calling where Hadoop cannot: its older releases ask Subject.getSubject(), which throws
 * by default from JDK 23 on.
 */
final class LocalUser extends UserProvider {
  private static final String KEY = "hbase.client.userprovider.class";

  static void standInIfNeeded(Configuration conf) {
    // Asking makes Hadoop log in, with settings that the caller may yet want to give it.
    if (Double.parseDouble(System.getProperty("java.specification.version")) < 23) {
      return;
    }
    try {
      UserGroupInformation.getCurrentUser();
    } catch (UnsupportedOperationException e) {
      conf.setIfUnset(KEY, LocalUser.class.getName());
    } catch (IOException e) {
      // The client will say so itself.
    }
  }

  @Override
  public User getCurrent() {
    String name = System.getenv().getOrDefault("HADOOP_USER_NAME",
        System.getProperty("HADOOP_USER_NAME", System.getProperty("user.name")));
    return create(UserGroupInformation.createRemoteUser(name));
  }
}
