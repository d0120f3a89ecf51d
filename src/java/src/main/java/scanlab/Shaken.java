package scanlab;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * In place of JUnit 5's Test: repeats the test, each time on an empty server whose scans meet other events that
 * HBase could legally produce. It stops at the first failure, which reports the seed and the events, and then
 * tries the test with fewer of those, to save a scenario with the ones that matter.
 * {@code -Dscanlab.shake.seed=N} runs that seed alone.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith({ShakenRuns.class, ScanLabExtension.class})
public @interface Shaken {
  int runs() default 20;

  /** The first run's seed. Each later run takes the next. */
  long seed() default 1;
}
