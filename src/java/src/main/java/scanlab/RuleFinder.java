package scanlab;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.Rule;
import org.junit.rules.MethodRule;
import org.junit.rules.RuleChain;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runners.model.FrameworkMember;
import org.junit.runners.model.Statement;
import org.junit.runners.model.TestClass;

/** Tells whether a JUnit 4 class has a ScanLabRule as a Rule: by itself, in a chain, or in a rule of the user's. */
final class RuleFinder {
  private static final ThreadLocal<Boolean> APPLIED = new ThreadLocal<>();

  private RuleFinder() {}

  static void noteApplied() {
    APPLIED.set(true);
  }

  static boolean hasRule(Class<?> type) {
    TestClass test = new TestClass(type);
    List<FrameworkMember<?>> rules = new ArrayList<>(test.getAnnotatedFields(Rule.class));
    rules.addAll(test.getAnnotatedMethods(Rule.class));
    if (rules.stream().noneMatch(rule -> mayWrap(rule.getType()))) {
      return false;
    }
    // A field that was left out of the chain fails the test as soon as it is asked for its server.
    Set<Class<?>> seen = new HashSet<>();
    return holdsOne(type, seen) || rules.stream().anyMatch(rule -> holdsOne(rule.getType(), seen)) || appliesOne(test);
  }

  private static boolean mayWrap(Class<?> rule) {
    return rule == RuleChain.class || rule.isInterface() || !rule.getName().startsWith("org.junit.");
  }

  private static boolean holdsOne(Class<?> type, Set<Class<?>> seen) {
    if (type == null || type == ScanLabRule.class || !seen.add(type)) {
      return type == ScanLabRule.class;
    }
    for (Field field : type.getDeclaredFields()) {
      Class<?> held = field.getType();
      boolean isRule = TestRule.class.isAssignableFrom(held) || MethodRule.class.isAssignableFrom(held);
      if (isRule && !Modifier.isStatic(field.getModifiers()) && holdsOne(held, seen)) {
        return true;
      }
    }
    return holdsOne(type.getSuperclass(), seen);
  }

  /** Applies the rules of a spare object, and evaluates nothing. It comes last, since it runs the user's code. */
  private static boolean appliesOne(TestClass test) {
    APPLIED.set(false);
    try {
      Object spare = test.getJavaClass().getConstructor().newInstance();
      List<TestRule> rules = new ArrayList<>(test.getAnnotatedFieldValues(spare, Rule.class, TestRule.class));
      rules.addAll(test.getAnnotatedMethodValues(spare, Rule.class, TestRule.class));
      Statement nothing = new Statement() {
        @Override
        public void evaluate() {}
      };
      rules.forEach(rule -> rule.apply(nothing, Description.createTestDescription(test.getJavaClass(), "spare")));
    } catch (ReflectiveOperationException | RuntimeException expected) {
      // The class is abstract, or needs its parameters.
    }
    return APPLIED.get();
  }
}
