package scanlab;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.CodeSource;
import java.util.stream.Stream;
import org.apache.hbase.thirdparty.com.google.gson.JsonObject;

/** What a server has recorded of a test that failed, and the file that it goes to. */
final class SavedScenario {
  /** A folder, or "off". */
  static final String FOLDER_PROPERTY = "scanlab.scenarios";

  private static final int LONGEST_NAME = 150;

  /** One of these two is null. */
  private final JsonObject recording;
  private final String whyNone;

  private SavedScenario(JsonObject recording, String whyNone) {
    this.recording = recording;
    this.whyNone = whyNone;
  }

  /** False if the user wants no scenarios. */
  static boolean record(ScanLab lab) throws IOException {
    boolean wanted = !"off".equals(System.getProperty(FOLDER_PROPERTY));
    if (wanted) {
      new Step("record").with("start", true).run(lab);
    }
    return wanted;
  }

  static SavedScenario of(ScanLab lab) {
    try {
      return new SavedScenario(new Step("record").with("test_failed", true).run(lab), null);
    } catch (IOException | RuntimeException e) {
      return new SavedScenario(null, e.getMessage());
    }
  }

  /** Writes the test's file, and returns what to tell the user. */
  String write(String test) {
    if (recording == null) {
      return "scanlab saved no scenario of " + test + ": " + whyNone;
    }
    String name = test.replaceAll("[^\\w.-]", "_");
    if (!name.equals(test) || name.length() > LONGEST_NAME) {
      name = name.substring(Math.max(0, name.length() - LONGEST_NAME)) + "-" + Integer.toHexString(test.hashCode());
    }
    try {
      Path file = Files.createDirectories(folder()).resolve(name + ".jsonl");
      Files.write(file, recording.get("scenario").getAsString().getBytes(StandardCharsets.UTF_8));
      String program = program();
      String advice = "scanlab saved what " + test + " did.\n\tTo replay it: " + program + " replay --check " + quote(file);
      return !recording.has("blames_shaking") ? advice : advice + "\n\tTo shrink it: " + program
          + " shrink " + quote(file) + " > " + quote(file.resolveSibling(name + ".small.jsonl"));
    } catch (IOException | URISyntaxException | RuntimeException e) {
      return "scanlab could not save the scenario of " + test + ": " + e;
    }
  }

  /** Some runners show only the failure, and others cut it short, so the advice goes both ways. */
  void report(String test, Throwable failure) {
    String advice = write(test);
    System.err.println(advice);
    if (failure != null) {
      failure.addSuppressed(new Advice(advice));
    }
  }

  /** By default it lies in Maven's or Gradle's own output. */
  private static Path folder() {
    String given = System.getProperty(FOLDER_PROPERTY, "");
    Path output = Stream.of("target", "build").map(Paths::get).filter(Files::isDirectory).findFirst()
        .orElse(Paths.get("build"));
    return (given.isEmpty() ? output.resolve("scanlab") : Paths.get(given)).toAbsolutePath();
  }

  /** The jar holds the program. */
  private static String program() throws URISyntaxException {
    CodeSource source = SavedScenario.class.getProtectionDomain().getCodeSource();
    if (source == null || !source.getLocation().getProtocol().equals("file")) {
      return "scanlab";
    }
    Path jar = Paths.get(source.getLocation().toURI());
    return jar.getFileName().toString().matches("scanlab.*\\.jar") ? "java -jar " + quote(jar)
        : "java -cp " + quote(jar) + " scanlab.Program";
  }

  private static String quote(Path path) {
    String text = path.toString();
    return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private static final class Advice extends Throwable {
    private static final long serialVersionUID = 1;

    Advice(String message) {
      super(message, null, false, false);
    }

    @Override
    public String toString() {
      return getMessage();
    }
  }
}
