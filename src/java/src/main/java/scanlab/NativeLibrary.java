package scanlab;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Loads the jar's native library. A JVM gives a file to one class loader only, so each loader unpacks a copy
 * of its own, which is deleted as soon as it is mapped.
 */
final class NativeLibrary {
  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load() throws IOException {
    if (loaded) {
      return;
    }
    String folder = folder();
    Path directory = Files.createTempDirectory("scanlab-jni-").toAbsolutePath();
    List<Path> files = new ArrayList<>();
    try {
      for (String name : lines(folder + "index")) {
        files.add(directory.resolve(name));
        unpack(folder + name, directory.resolve(name));
      }
      System.load(directory.resolve("libscanlab_jni.so").toString());
      loaded = true;
    } catch (UnsatisfiedLinkError e) {
      throw new UnsupportedOperationException("scanlab's native library does not load. It needs a java.io.tmpdir from"
          + " which programs may run, and a libc no older than it was built for: " + e.getMessage(), e);
    } finally {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.delete(directory);
    }
  }

  /** Where the jar has the files for this JVM's system and processor. */
  static String folder() throws IOException {
    String system = System.getProperty("os.name");
    if (system.equals("Linux")) {
      system = usesMusl() ? "linux-musl" : "linux-glibc";
    }
    String target = system.replace("Mac OS X", "macos") + "-"
        + System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "arm64");
    List<String> targets = lines("native/targets");
    if (!targets.contains(target)) {
      throw new UnsupportedOperationException("this scanlab.jar has no native library for " + target + ", only for "
          + String.join(", ", targets));
    }
    return "native/" + target + "/";
  }

  /** A program names its dynamic linker near its start. */
  private static boolean usesMusl() throws IOException {
    byte[] start = new byte[4096];
    try (InputStream jvm = Files.newInputStream(Paths.get("/proc/self/exe"))) {
      return new String(start, 0, jvm.read(start), StandardCharsets.ISO_8859_1).contains("/ld-musl-");
    }
  }

  static void unpack(String name, Path file) throws IOException {
    try (InputStream contents = resource(name)) {
      Files.copy(contents, file);
    }
  }

  private static List<String> lines(String name) throws IOException {
    try (BufferedReader text = new BufferedReader(new InputStreamReader(resource(name), StandardCharsets.UTF_8))) {
      return text.lines().collect(Collectors.toList());
    }
  }

  private static InputStream resource(String name) throws IOException {
    InputStream stream = NativeLibrary.class.getResourceAsStream(name);
    if (stream == null) {
      throw new FileNotFoundException("scanlab.jar lacks scanlab/" + name);
    }
    return stream;
  }
}
