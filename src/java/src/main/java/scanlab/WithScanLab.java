package scanlab;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each JUnit 5 test an empty HBase. The test and its BeforeEach and AfterEach methods may take a
 * {@link ScanLab}, a Configuration or a Connection. If a BeforeAll method takes one, the class shares it.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(ScanLabExtension.class)
public @interface WithScanLab {
  /**
   * Each is "key=value", with a key of hbase-site.xml. They add up over base classes, interfaces, outer
   * classes, composed annotations and the test's method, and the closest wins.
   */
  String[] settings() default {};
}
