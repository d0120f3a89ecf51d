package scanlab;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/**
 * The JUnit 5 extension behind {@link WithScanLab}. A server starts when a parameter first asks for it, and is
 * kept in the store of that test or class, so tests may run in parallel.
 */
public final class ScanLabExtension implements ParameterResolver, BeforeTestExecutionCallback, AfterEachCallback,
    AfterAllCallback, TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler {
  /** The annotations that describe a parameter, and do not say where it comes from. */
  private static final Pattern DESCRIBES = Pattern.compile("(?i)Deprecated|Nullable|No[nt]Null");
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(ScanLabExtension.class);

  public ScanLabExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    if (type == ScanLab.class) {
      return !isMarked(parameter);
    }
    return (type == Configuration.class || type == Connection.class) && !isMarked(parameter)
        && !(parameter.getDeclaringExecutable() instanceof Constructor) && !isArgument(parameter);
  }

  /** JUnit fails a parameter that two resolvers claim, and others know theirs by an annotation, such as Mock. */
  private static boolean isMarked(ParameterContext parameter) {
    return Arrays.stream(parameter.getParameter().getAnnotations())
        .anyMatch(mark -> !DESCRIBES.matcher(mark.annotationType().getSimpleName()).matches());
  }

  /** A ParameterizedTest's arguments come first. JUnit does not say how many there are. */
  private static boolean isArgument(ParameterContext parameter) {
    try {
      return parameter.getIndex() == 0 && AnnotationSupport.isAnnotated(parameter.getDeclaringExecutable(),
          Class.forName("org.junit.jupiter.params.ParameterizedTest").asSubclass(Annotation.class));
    } catch (ClassNotFoundException withoutThatLibrary) {
      return false;
    }
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Executable taker = parameter.getDeclaringExecutable();
    // JUnit resolves a constructor's parameters for the class, so its tests would share a server unawares.
    if (taker instanceof Constructor) {
      throw new ParameterResolutionException(
          "a constructor cannot take a test's server; take it in the test or in a @BeforeEach method");
    }
    if (!taker.equals(context.getTestMethod().orElse(null)) && !DeclaredSettings.of(taker).isEmpty()) {
      throw new ParameterResolutionException(
          "settings go on a test or on its class, not on " + taker.getName() + "()");
    }
    try {
      ScanLab lab = lab(context).lab;
      kept(context).taken = true;
      Class<?> type = parameter.getParameter().getType();
      return type == ScanLab.class ? lab : type == Configuration.class ? lab.configuration() : lab.connection();
    } catch (IOException e) {
      throw new ParameterResolutionException("scanlab: " + e.getMessage(), e);
    }
  }

  /** These hold also for a test that takes no parameter, and reaches a server through a field. */
  @Override
  public void beforeTestExecution(ExtensionContext context) {
    if (AnnotationSupport.isAnnotated(context.getTestMethod(), ScanLabRule.Shaken.class)) {
      throw new ExtensionConfigurationException(
          "ScanLabRule.Shaken is for JUnit 4; under JUnit 5, write @scanlab.Shaken in place of @Test");
    }
    Kept kept = kept(context);
    if (kept != null) {
      kept.requireSettings(settings(context));
    }
    // Beside Test, the shaken runs repeat the same test. Beside any other kind, its cases would go unshaken.
    if (AnnotationSupport.isAnnotated(context.getTestMethod(), Shaken.class)
        && !AnnotationSupport.isAnnotated(context.getTestMethod(), Test.class)
        && (kept == null || !kept.test.isShaken())) {
      throw new ExtensionConfigurationException("@Shaken cannot shake a parameterized, repeated or dynamic test; "
          + "loop over the cases in a @Shaken method, or call lab.shake(seed)");
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    saveIfFailed(context);
  }

  /** Only after a test or a class, when no other extension will take the failure for an expected one. */
  private static void saveIfFailed(ExtensionContext context) {
    LabForTest test = existingLab(context);
    context.getExecutionException().filter(failure -> test != null && !isSkip(failure))
        .ifPresent(failure -> test.save(nameOf(context), failure));
  }

  /** JUnit 5 honours JUnit 4's assumptions too. */
  private static boolean isSkip(Throwable thrown) {
    return thrown instanceof TestAbortedException || thrown.getClass().getName().endsWith("AssumptionViolatedException");
  }

  /** The cases of a parameterized test have their numbers, but the runs of a shaken one share a name. */
  static String nameOf(ExtensionContext context) {
    boolean isCase = context.getUniqueId().matches(".*:#\\d+]")
        && !AnnotationSupport.isAnnotated(context.getTestMethod(), Shaken.class);
    return context.getRequiredTestClass().getName() + context.getTestMethod().map(test -> "." + test.getName()).orElse("")
        + (isCase ? context.getUniqueId().replaceAll(".*:#(\\d+)]", ".$1") : "");
  }

  @Override
  public void afterEach(ExtensionContext context) {
    saveIfFailed(context);
    Kept kept = kept(context);
    if (context.getExecutionException().isPresent() || (kept != null && kept.taken)) {
      return;
    }
    boolean shaken = kept != null && kept.test.isShaken();
    if (shaken || !DeclaredSettings.of(context.getRequiredTestMethod()).isEmpty()) {
      throw new ExtensionConfigurationException((shaken ? "nothing was shaken" : "the settings reached no server")
          + ": neither the test nor a @BeforeEach method takes a ScanLab, a Configuration or a Connection");
    }
  }

  /** The test's own, or the one that its class shares. */
  static LabForTest lab(ExtensionContext context) throws IOException {
    List<String> settings = settings(context);
    Kept kept = kept(context);
    if (kept == null) {
      kept = new Kept(new LabForTest(context.getRequiredTestClass(), false, settings.toArray(new String[0])), settings);
      context.getStore(NAMESPACE).put(Kept.class, kept);
    }
    kept.requireSettings(settings);
    return kept.test;
  }

  static LabForTest existingLab(ExtensionContext context) {
    Kept kept = kept(context);
    return kept == null ? null : kept.test;
  }

  private static Kept kept(ExtensionContext context) {
    return context.getStore(NAMESPACE).get(Kept.class, Kept.class);
  }

  /** From the outermost class inwards. The last of a key wins. */
  private static List<String> settings(ExtensionContext context) {
    List<String> settings = context.getParent().map(ScanLabExtension::settings).orElseGet(ArrayList::new);
    context.getElement().map(DeclaredSettings::of).ifPresent(settings::addAll);
    return settings;
  }

  static TestAbortedException skip(NotOnClusterException reason) {
    return new TestAbortedException(reason.getMessage(), reason);
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
    if (thrown instanceof TestAbortedException) {
      throw thrown;
    }
    NotOnClusterException reason = LabForTest.reasonToSkip(thrown);
    if (reason != null) {
      throw skip(reason);
    }
    LabForTest test = existingLab(context);
    Throwable reported = test == null ? thrown : test.report(thrown);
    // The seed's own run has reported this failure.
    throw test != null && test.isTrial() ? new TestAbortedException("it fails with these too", thrown) : reported;
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
    handleTestExecutionException(context, thrown);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    handleTestExecutionException(context, thrown);
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
    handleTestExecutionException(context, thrown);
  }

  @Override
  public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable thrown) throws Throwable {
    handleTestExecutionException(context, thrown);
  }

  private static final class Kept implements ExtensionContext.Store.CloseableResource, AutoCloseable {
    final LabForTest test;
    final List<String> settings;
    /** Whether a parameter has been given this server. */
    volatile boolean taken;

    Kept(LabForTest test, List<String> settings) {
      this.test = test;
      this.settings = settings;
    }

    void requireSettings(List<String> wanted) {
      if (!Settings.byKey(settings).equals(Settings.byKey(wanted))) {
        throw new ParameterResolutionException(
            "the settings " + wanted + " come too late for the server that @BeforeAll has started");
      }
    }

    @Override
    public void close() throws IOException {
      test.close();
    }
  }
}
