package scanlab;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.runner.Computer;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs a sample test class under JUnit 4 or 5, and keeps how its tests ended. */
final class Outcomes {
  final List<Throwable> failures = Collections.synchronizedList(new ArrayList<>());
  final List<String> reasonsToSkip = Collections.synchronizedList(new ArrayList<>());
  private final AtomicInteger passed = new AtomicInteger();

  /** Only a class that asks for it runs in parallel. */
  static Outcomes ofJUnit5(Class<?> sample) {
    Outcomes outcomes = new Outcomes();
    LauncherFactory.create().execute(
        LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(sample))
            .configurationParameter("junit.jupiter.execution.parallel.enabled", "true")
            .configurationParameter("junit.jupiter.execution.parallel.config.strategy", "fixed")
            .configurationParameter("junit.jupiter.execution.parallel.config.fixed.parallelism", "4").build(),
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
              outcomes.failures.add(result.getThrowable().get());
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
              outcomes.reasonsToSkip.add(result.getThrowable().get().getMessage());
            } else if (test.isTest()) {
              outcomes.passed.incrementAndGet();
            }
          }
        });
    return outcomes;
  }

  static Outcomes ofJUnit4(Class<?> sample) {
    return ofJUnit4(sample, Computer.serial());
  }

  static Outcomes ofJUnit4(Class<?> sample, Computer computer) {
    Outcomes outcomes = new Outcomes();
    JUnitCore junit = new JUnitCore();
    junit.addListener(new RunListener() {
      @Override
      public void testAssumptionFailure(Failure skipped) {
        outcomes.reasonsToSkip.add(skipped.getMessage());
      }
    });
    Result result = junit.run(computer, sample);
    result.getFailures().forEach(failure -> outcomes.failures.add(failure.getException()));
    outcomes.passed.set(
        Math.max(0, result.getRunCount() - result.getFailureCount() - result.getAssumptionFailureCount()));
    return outcomes;
  }

  static <T> T withProperty(String key, String value, Callable<T> work) throws Exception {
    String before = System.setProperty(key, value);
    try {
      return work.call();
    } finally {
      if (before == null) {
        System.clearProperty(key);
      } else {
        System.setProperty(key, before);
      }
    }
  }

  /** The message of the one failure. */
  String failure() {
    if (failures.size() != 1) {
      throw new AssertionError("not one failure, but " + this);
    }
    return failures.get(0).getMessage();
  }

  @Override
  public String toString() {
    return passed + " passed" + (reasonsToSkip.isEmpty() ? "" : ", " + reasonsToSkip.size() + " skipped")
        + (failures.isEmpty() ? "" : ", failed with " + failures);
  }
}
