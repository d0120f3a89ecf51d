package scanlab;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds every {@link WithScanLab} that bears on a class or a method. JUnit's own search stops at the first. */
final class DeclaredSettings {
  private final List<String> settings = new ArrayList<>();
  private final Set<AnnotatedElement> seen = new HashSet<>();

  private DeclaredSettings() {}

  /** The closest come last: a superclass's, then the interfaces', those of composed annotations, and its own. */
  static List<String> of(AnnotatedElement element) {
    DeclaredSettings found = new DeclaredSettings();
    found.addInherited(element);
    return found.settings;
  }

  private void addInherited(AnnotatedElement element) {
    if (element == null || !seen.add(element)) {
      return;
    }
    if (element instanceof Class) {
      addInherited(((Class<?>) element).getSuperclass());
      for (Class<?> implemented : ((Class<?>) element).getInterfaces()) {
        addInherited(implemented);
      }
    }
    addDeclared(element, new HashSet<>());
  }

  /** Annotations may mark each other, hence {@code followed}. */
  private void addDeclared(AnnotatedElement element, Set<Class<?>> followed) {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      if (followed.add(annotation.annotationType())) {
        addDeclared(annotation.annotationType(), followed);
      }
    }
    WithScanLab own = element.getDeclaredAnnotation(WithScanLab.class);
    if (own != null) {
      Collections.addAll(settings, own.settings());
    }
  }
}
