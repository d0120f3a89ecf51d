package scanlab.minicluster;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import scanlab.SharedServers;

/** Saves a failed test's scenario. The JUnit Platform finds it in the jar, so the tests need no change. */
public final class PlatformListener implements TestExecutionListener {
  public PlatformListener() {
    SharedServers.listen();
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.isTest()) {
      SharedServers.testStarted();
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      String owner = test.getSource().filter(MethodSource.class::isInstance)
          .map(source -> ((MethodSource) source).getClassName() + ".").orElse("");
      SharedServers.testFailed(owner + test.getLegacyReportingName().replace("()", ""),
          result.getThrowable().orElse(null));
    }
    SharedServers.testEnded();
  }
}
