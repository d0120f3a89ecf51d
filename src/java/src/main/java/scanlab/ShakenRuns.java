package scanlab;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hbase.thirdparty.com.google.gson.JsonElement;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns a {@link Shaken} method into one JUnit 5 test for each seed, and after a failure for each trial. */
final class ShakenRuns implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), Shaken.class);
  }

  /** JUnit takes the stream's elements one at a time, so each run can depend on those before it. */
  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
    if (ScanLabExtension.existingLab(context) != null) {
      throw new IllegalStateException(LabForTest.SHARES_A_SERVER);
    }
    Shaken shaken = AnnotationSupport.findAnnotation(context.getTestMethod(), Shaken.class).get();
    PrimitiveIterator.OfLong seeds = LabForTest.seeds(shaken.seed(), shaken.runs()).iterator();
    return StreamSupport.stream(new Runs(seeds), false);
  }

  private static final class Runs extends Spliterators.AbstractSpliterator<TestTemplateInvocationContext> {
    private final PrimitiveIterator.OfLong seeds;
    volatile boolean failed;
    volatile ShakenTrials trials;

    Runs(PrimitiveIterator.OfLong seeds) {
      super(Long.MAX_VALUE, ORDERED);
      this.seeds = seeds;
    }

    @Override
    public boolean tryAdvance(Consumer<? super TestTemplateInvocationContext> taker) {
      ShakenTrials current = trials;
      List<JsonElement> only = current == null ? null : current.next();
      boolean more = only != null || (!failed && seeds.hasNext());
      if (more) {
        taker.accept(only != null ? new Run(this, 0, current, only) : new Run(this, seeds.nextLong(), null, null));
      }
      return more;
    }
  }

  /** A seed's, or else a trial. */
  private static final class Run
      implements TestTemplateInvocationContext, BeforeEachCallback, AfterEachCallback, TestWatcher {
    private final Runs runs;
    private final long seed;
    private final ShakenTrials trials;
    private final List<JsonElement> only;

    Run(Runs runs, long seed, ShakenTrials trials, List<JsonElement> only) {
      this.runs = runs;
      this.seed = seed;
      this.trials = trials;
      this.only = only;
    }

    @Override
    public String getDisplayName(int index) {
      return only == null ? "seed " + seed : "trial with " + only.size() + " of its disturbances";
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return Collections.singletonList(this);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
      try {
        if (only == null) {
          ScanLabExtension.lab(context).shake(seed);
        } else {
          ScanLabExtension.lab(context).shake(only);
        }
      } catch (NotOnClusterException e) {
        throw ScanLabExtension.skip(e);
      }
    }

    @Override
    public void afterEach(ExtensionContext context) {
      LabForTest test = ScanLabExtension.existingLab(context);
      if (test != null && only != null) {
        trials.ended(test.lab, test.failure());
      } else if (test != null && context.getExecutionException().isPresent() && runs.trials == null) {
        runs.trials = test.trials(ScanLabExtension.nameOf(context));
      }
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
      runs.failed = true;
    }
  }
}
