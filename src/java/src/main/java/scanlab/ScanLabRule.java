package scanlab;

import java.io.IOException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.junit.AssumptionViolatedException;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;
import org.junit.validator.ValidateWith;

/** As a Rule, gives each JUnit 4 test an empty HBase. As a ClassRule, gives the class one to share. */
public final class ScanLabRule implements TestRule {
  /**
   * Beside JUnit 4's Test: as {@link scanlab.Shaken}. The runs share the test's object, so set its fields in a
   * Before method.
   */
  @Documented
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  @ValidateWith(ShakenValidator.class)
  public @interface Shaken {
    int runs() default 20;

    long seed() default 1;
  }

  private final String[] settings;
  private volatile ScanLab lab;

  /** Each setting is "key=value", with a key of hbase-site.xml. */
  public ScanLabRule(String... settings) {
    this.settings = settings.clone();
  }

  public ScanLab lab() {
    ScanLab current = lab;
    if (current == null) {
      throw new IllegalStateException(
          "the server exists only while the test runs, and only if this is a @Rule or a @ClassRule");
    }
    return current;
  }

  public Configuration configuration() {
    return lab().configuration();
  }

  public Connection connection() throws IOException {
    return lab().connection();
  }

  @Override
  public Statement apply(Statement base, Description description) {
    RuleFinder.noteApplied();
    return new Statement() {
      @Override
      public void evaluate() throws Throwable {
        try {
          runAll(base, description);
        } catch (Throwable thrown) {
          NotOnClusterException reason = LabForTest.reasonToSkip(thrown);
          throw reason == null ? thrown : new AssumptionViolatedException(reason.getMessage(), reason);
        }
      }
    };
  }

  private void runAll(Statement base, Description description) throws Throwable {
    refuseWhatWouldBeIgnored(description, description);
    Shaken shaken = description.getAnnotation(Shaken.class);
    if (shaken == null) {
      run(base, description, null);
      return;
    }
    for (Long seed : (Iterable<Long>) LabForTest.seeds(shaken.seed(), shaken.runs())::iterator) {
      run(base, description, seed);
    }
  }

  /** Under Parameterized, Enclosed or Suite, a ClassRule's tests lie more than one level down. */
  private static void refuseWhatWouldBeIgnored(Description served, Description part) {
    Class<?> type = part.getTestClass();
    if (part.getAnnotation(scanlab.Shaken.class) != null) {
      throw new IllegalStateException("scanlab.Shaken is for JUnit 5; under JUnit 4, write @ScanLabRule.Shaken");
    }
    WithScanLab own = part.getAnnotation(WithScanLab.class);
    if ((own != null && own.settings().length > 0) || !DeclaredSettings.of(type).isEmpty()) {
      throw new IllegalStateException("@WithScanLab is for JUnit 5; under JUnit 4, give the settings to the rule");
    }
    if (part != served && part.getAnnotation(Shaken.class) != null
        && (type == null || type == served.getTestClass() || !RuleFinder.hasRule(type))) {
      throw new IllegalStateException(LabForTest.SHARES_A_SERVER);
    }
    part.getChildren().forEach(child -> refuseWhatWouldBeIgnored(served, child));
  }

  static String nameOf(Description test) {
    return test.getClassName() + (test.getMethodName() == null ? "" : "." + test.getMethodName());
  }

  private void run(Statement base, Description description, Long seed) throws Throwable {
    if (lab != null) {
      throw new IllegalStateException("this ScanLabRule is already serving a test or a class");
    }
    Throwable reported;
    ShakenTrials trials;
    try (LabForTest test = new LabForTest(description.getTestClass(), description.isSuite(), settings)) {
      if (seed != null) {
        test.shake(seed);
      }
      Throwable failure = evaluate(base, test);
      if (failure == null) {
        return;
      }
      if (failure instanceof AssumptionViolatedException || LabForTest.reasonToSkip(failure) != null) {
        throw failure;
      }
      reported = test.report(failure);
      test.save(nameOf(description), reported);
      trials = test.trials(nameOf(description));
    }
    for (List<JsonElement> only; trials != null && (only = trials.next()) != null;) {
      try (LabForTest test = new LabForTest(description.getTestClass(), false, settings)) {
        test.shake(only);
        trials.ended(test.lab, evaluate(base, test));
      }
    }
    throw reported;
  }

  /** Returns the failure, or null. */
  private Throwable evaluate(Statement base, LabForTest test) {
    lab = test.lab;
    try {
      base.evaluate();
      return null;
    } catch (Throwable failure) {
      return failure;
    } finally {
      lab = null;
    }
  }
}
