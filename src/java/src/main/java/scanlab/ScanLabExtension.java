package scanlab;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.client.Connection;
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
public final class ScanLabExtension
    implements ParameterResolver, TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(ScanLabExtension.class);

  public ScanLabExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == ScanLab.class || type == Configuration.class || type == Connection.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    // JUnit resolves a constructor's parameters for the class, so its tests would share a server unawares.
    if (parameter.getDeclaringExecutable() instanceof Constructor) {
      throw new ParameterResolutionException(
          "a constructor cannot take a test's server; take it in the test or in a @BeforeEach method");
    }
    try {
      ScanLab lab = lab(context).lab;
      Class<?> type = parameter.getParameter().getType();
      return type == ScanLab.class ? lab : type == Configuration.class ? lab.configuration() : lab.connection();
    } catch (IOException e) {
      throw new ParameterResolutionException("scanlab: " + e.getMessage(), e);
    }
  }

  /** The test's own, or the one that its class shares. */
  static LabForTest lab(ExtensionContext context) throws IOException {
    if (AnnotationSupport.isAnnotated(context.getTestMethod(), ScanLabRule.Shaken.class)) {
      throw new ParameterResolutionException(
          "ScanLabRule.Shaken is for JUnit 4; under JUnit 5, write @scanlab.Shaken in place of @Test");
    }
    List<String> settings = settings(context);
    Kept kept = context.getStore(NAMESPACE).get(Kept.class, Kept.class);
    if (kept == null) {
      kept = new Kept(new LabForTest(context.getRequiredTestClass(), settings.toArray(new String[0])), settings);
      context.getStore(NAMESPACE).put(Kept.class, kept);
    } else if (!kept.settings.equals(settings)) {
      throw new ParameterResolutionException(
          "the settings " + settings + " come too late for the server that @BeforeAll has started");
    }
    return kept.test;
  }

  static LabForTest existingLab(ExtensionContext context) {
    Kept kept = context.getStore(NAMESPACE).get(Kept.class, Kept.class);
    return kept == null ? null : kept.test;
  }

  /** From the outermost class inwards. The last of a key wins. */
  private static List<String> settings(ExtensionContext context) {
    ExtensionContext parent = context.getParent().orElse(null);
    List<String> settings = parent == null ? new ArrayList<>() : settings(parent);
    AnnotationSupport.findAnnotation(context.getElement(), WithScanLab.class)
        .ifPresent(annotation -> settings.addAll(Arrays.asList(annotation.settings())));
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
    throw test == null ? thrown : test.report(thrown);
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

    Kept(LabForTest test, List<String> settings) {
      this.test = test;
      this.settings = settings;
    }

    @Override
    public void close() throws IOException {
      test.close();
    }
  }
}
