package scanlab;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Before;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runners.model.FrameworkMethod;
import org.junit.validator.AnnotationValidator;

/** Refuses a {@link ScanLabRule.Shaken} that no rule would ever see. It is public only for JUnit 4 to call. */
public final class ShakenValidator extends AnnotationValidator {
  public ShakenValidator() {}

  @Override
  public List<Exception> validateAnnotatedMethod(FrameworkMethod method) {
    try {
      if (Arrays.stream(method.getAnnotations())
          .allMatch(mark -> mark instanceof ScanLabRule.Shaken || mark instanceof Before || mark instanceof After)) {
        return refusal(method, "@ScanLabRule.Shaken goes beside @Test");
      }
      for (Class<?> type : classesToCheck(method.getMethod())) {
        if (!RuleFinder.hasRule(type)) {
          return refusal(method, LabForTest.NEEDS_OWN_SERVER + ", from a ScanLabRule that is a @Rule of "
              + type.getName() + ". If one is inside another rule, keep it in a field too");
        }
      }
      return Collections.emptyList();
    } catch (IOException | URISyntaxException unreadable) {
      return Collections.singletonList(unreadable);
    }
  }

  private static List<Exception> refusal(FrameworkMethod method, String problem) {
    return Collections.singletonList(new IllegalStateException(method.getName() + ": " + problem));
  }

  /** JUnit does not say which class it runs, so if an abstract one has no rule, each of its subclasses needs one. */
  private static List<Class<?>> classesToCheck(Method test) throws IOException, URISyntaxException {
    Class<?> owner = test.getDeclaringClass();
    List<Class<?>> found = new ArrayList<>();
    if (Modifier.isAbstract(owner.getModifiers()) && !RuleFinder.hasRule(owner)) {
      for (URL root : Collections.list(owner.getClassLoader().getResources(""))) {
        if (root.getProtocol().equals("file")) {
          addSubclasses(Paths.get(root.toURI()), test, found);
        }
      }
    }
    return found.isEmpty() ? Collections.singletonList(owner) : found;
  }

  private static void addSubclasses(Path root, Method test, List<Class<?>> found) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      files.map(file -> root.relativize(file).toString()).filter(file -> file.endsWith(".class")).sorted()
          .forEach(file -> {
            String name = file.substring(0, file.lastIndexOf('.')).replace('/', '.');
            try {
              Class<?> type = Class.forName(name, false, test.getDeclaringClass().getClassLoader());
              if (runs(type, test)) {
                found.add(type);
              }
            } catch (ReflectiveOperationException | LinkageError expected) {
              // JUnit could not run this class either.
            }
          });
    }
  }

  private static boolean runs(Class<?> type, Method test) throws NoSuchMethodException {
    if (!test.getDeclaringClass().isAssignableFrom(type) || !Modifier.isPublic(type.getModifiers())
        || Modifier.isAbstract(type.getModifiers()) || type.isAnnotationPresent(Ignore.class)) {
      return false;
    }
    Method latest = type.getMethod(test.getName(), test.getParameterTypes());
    return latest.equals(test) || !latest.isAnnotationPresent(Test.class);
  }
}
