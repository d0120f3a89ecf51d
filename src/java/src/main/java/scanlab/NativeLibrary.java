package scanlab;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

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
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String folder = "native/" + platform + "/";
    if (NativeLibrary.class.getResource(folder + "index") == null) {
      throw new UnsupportedOperationException("this scanlab.jar has no native library for " + platform
          + "; it runs on Linux, on the kind of processor on which `make java` built it");
    }
    Path directory = Files.createTempDirectory("scanlab-jni-").toAbsolutePath();
    List<Path> files = new ArrayList<>();
    try {
      unpack(folder, directory, files);
      System.load(directory.resolve("libscanlab_jni.so").toString());
      loaded = true;
    } catch (UnsatisfiedLinkError e) {
      throw new UnsupportedOperationException("scanlab's native library does not load on this " + platform
          + ". It needs the libc that it was built with or a later one, and a java.io.tmpdir from which"
          + " programs may run: " + e.getMessage(), e);
    } finally {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
      Files.delete(directory);
    }
  }

  private static void unpack(String folder, Path directory, List<Path> files) throws IOException {
    try (BufferedReader index =
        new BufferedReader(new InputStreamReader(resource(folder + "index"), StandardCharsets.UTF_8))) {
      for (String name = index.readLine(); name != null; name = index.readLine()) {
        Path file = directory.resolve(name);
        files.add(file);
        try (InputStream library = resource(folder + name)) {
          Files.copy(library, file);
        }
      }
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
