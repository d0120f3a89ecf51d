package scanlab;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns a {@link Shaken} method into one JUnit 5 test for each seed. */
final class ShakenRuns implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), Shaken.class);
  }

  /** JUnit takes the stream's elements one at a time, so the filter sees the failures of earlier runs. */
  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
    if (ScanLabExtension.existingLab(context) != null) {
      throw new IllegalStateException(LabForTest.SHARES_A_SERVER);
    }
    Shaken shaken = AnnotationSupport.findAnnotation(context.getTestMethod(), Shaken.class).get();
    AtomicBoolean failed = new AtomicBoolean();
    return LabForTest.seeds(shaken.seed(), shaken.runs()).filter(seed -> !failed.get())
        .mapToObj(seed -> new Run(seed, failed));
  }

  private static final class Run implements TestTemplateInvocationContext, BeforeEachCallback, TestWatcher {
    private final long seed;
    private final AtomicBoolean failed;

    Run(long seed, AtomicBoolean failed) {
      this.seed = seed;
      this.failed = failed;
    }

    @Override
    public String getDisplayName(int index) {
      return "seed " + seed;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return Collections.singletonList(this);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
      try {
        ScanLabExtension.lab(context).shake(seed);
      } catch (NotOnClusterException e) {
        throw ScanLabExtension.skip(e);
      }
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
      failed.set(true);
    }
  }
}
