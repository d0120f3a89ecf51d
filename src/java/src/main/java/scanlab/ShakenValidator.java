package scanlab;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.RuleChain;
import org.junit.runners.model.FrameworkMember;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.TestClass;
import org.junit.validator.AnnotationValidator;

/** Refuses a {@link ScanLabRule.Shaken} that no rule would ever see. It is public only for JUnit 4 to call. */
public final class ShakenValidator extends AnnotationValidator {
  public ShakenValidator() {}

  @Override
  public List<Exception> validateAnnotatedMethod(FrameworkMethod method) {
    Class<?> owner = method.getDeclaringClass();
    String problem;
    if (Arrays.stream(method.getAnnotations())
        .allMatch(mark -> mark instanceof ScanLabRule.Shaken || mark instanceof Before || mark instanceof After)) {
      problem = "@ScanLabRule.Shaken goes beside @Test";
    } else if (!Modifier.isAbstract(owner.getModifiers()) && !mayHaveRule(owner)) {
      // JUnit does not say which class it runs, and an abstract one may leave the rule to its subclasses.
      problem = LabForTest.NEEDS_OWN_SERVER + ", from a ScanLabRule that is a @Rule of " + owner.getName();
    } else {
      return Collections.emptyList();
    }
    return Collections.singletonList(new IllegalStateException(method.getName() + ": " + problem));
  }

  /** A chain, or a rule of the user's own, may have a ScanLabRule inside. */
  static boolean mayHaveRule(Class<?> type) {
    TestClass test = new TestClass(type);
    return Stream.<FrameworkMember<?>>concat(
            test.getAnnotatedFields(Rule.class).stream(), test.getAnnotatedMethods(Rule.class).stream())
        .map(FrameworkMember::getType)
        .anyMatch(rule -> rule == RuleChain.class || rule.isInterface()
            || !rule.getName().startsWith("org.junit."));
  }
}
