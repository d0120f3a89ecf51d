package scanlab;

import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * Under JUnit 4, saves the scenario of a failed test whose server is scanlab-minicluster's or a ClassRule's. JUnit 4
 * finds no listener by itself, so name this one to Surefire, in its property {@code listener}.
 */
public final class ScanLabListener extends RunListener {
  public ScanLabListener() {
    SharedServers.listen();
  }

  @Override
  public void testStarted(Description test) {
    SharedServers.testStarted();
  }

  @Override
  public void testFailure(Failure failure) {
    SharedServers.testFailed(ScanLabRule.nameOf(failure.getDescription()), failure.getException());
  }

  @Override
  public void testFinished(Description test) {
    SharedServers.testEnded();
  }
}
