package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeLibraryTest {
  private static final String TABLES = "{\"op\":\"tables\"}";

  /** Has its own copy of scanlab's classes, and so of the library. */
  private static final class Loader extends URLClassLoader {
    Loader() {
      super(new URL[] {ScanLab.class.getProtectionDomain().getCodeSource().getLocation()});
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("scanlab.")) {
        return ScanLab.class.getClassLoader().loadClass(name);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    }

    AutoCloseable start() throws ReflectiveOperationException {
      return (AutoCloseable) loadClass("scanlab.ScanLab").getMethod("start").invoke(null);
    }
  }

  @Test
  void severalClassLoadersEachRunAServer() throws Exception {
    try (ScanLab ours = ScanLab.start(); Loader first = new Loader(); Loader second = new Loader();
        AutoCloseable one = first.start(); AutoCloseable two = second.start()) {
      Rows.create(ours);
      for (AutoCloseable lab : Arrays.asList(one, two)) {
        Object connection = lab.getClass().getMethod("connection").invoke(lab);
        assertEquals("", Rows.tables((org.apache.hadoop.hbase.client.Connection) connection));
      }
    }
  }

  @Test
  void anUnsupportedPlatformIsNamed() throws Exception {
    try (Loader loader = new Loader()) {
      Throwable refusal = Outcomes.withProperty("os.arch", "pdp11",
          () -> assertThrows(InvocationTargetException.class, loader::start).getCause());
      assertEquals(UnsupportedOperationException.class, refusal.getClass());
      assertTrue(refusal.getMessage().matches(".* for linux-[a-z]+-pdp11, only for linux-.*"), refusal.getMessage());
    }
  }

  /** Prints the libraries that starting a server maps, and ends without closing it. */
  static final class Forgetful {
    public static void main(String[] args) throws IOException {
      Set<String> before = mappedLibraries();
      ScanLab.start().step(TABLES);
      mappedLibraries().stream().filter(path -> !before.contains(path)).forEach(System.out::println);
    }

    private static Set<String> mappedLibraries() throws IOException {
      return Files.readAllLines(Paths.get("/proc/self/maps")).stream().filter(line -> line.contains(".so"))
          .map(line -> line.substring(line.indexOf('/'))).collect(Collectors.toSet());
    }
  }

  @Test
  void jvmsAtOnceUseOnlyTheJarsLibrariesAndLeaveNoFiles(@TempDir Path scratch) throws Exception {
    Path temporary = Files.createDirectory(scratch.resolve("tmp")).toRealPath();
    String javaHome = Paths.get(System.getProperty("java.home")).toRealPath().toString();
    List<Process> jvms = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      ProcessBuilder jvm = new ProcessBuilder(javaHome + "/bin/java", "-Djava.io.tmpdir=" + temporary, "-cp",
          System.getProperty("java.class.path"), Forgetful.class.getName());
      jvm.environment().put("TMPDIR", temporary.toString());
      jvms.add(jvm.redirectOutput(new File(scratch.toFile(), "out" + i))
          .redirectError(new File(scratch.toFile(), "err" + i)).start());
    }
    for (int i = 0; i < jvms.size(); i++) {
      int status = jvms.get(i).waitFor();
      assertEquals(0, status, Files.readAllLines(scratch.resolve("err" + i)).toString());
      List<String> mapped = Files.readAllLines(scratch.resolve("out" + i));
      assertTrue(mapped.toString().contains("libjansson"), mapped.toString());
      for (String path : mapped) {
        boolean partOfLibc = path.matches(".*/lib(dl|m|pthread|rt)[.-][^/]*");
        assertTrue(partOfLibc || path.startsWith(temporary.toString()) || path.startsWith(javaHome), path);
      }
    }
    // All of a user's servers share one parent directory, which stays.
    try (Stream<Path> left = Files.walk(temporary).skip(1)) {
      assertEquals("", left.map(path -> path.getFileName().toString())
          .filter(name -> !name.startsWith("scanlab-servers-")).collect(Collectors.joining(" ")));
    }
  }
}
