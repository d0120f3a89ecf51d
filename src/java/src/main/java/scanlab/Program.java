package scanlab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** {@code java -jar scanlab.jar ARGUMENTS} runs the scanlab program that the jar holds. It needs no other jar. */
final class Program {
  private Program() {}

  public static void main(String[] arguments) throws InterruptedException {
    try {
      System.exit(start(arguments).waitFor());
    } catch (IOException | UnsupportedOperationException e) {
      System.err.println("scanlab: " + e.getMessage());
      System.exit(2);
    }
  }

  private static Process start(String[] arguments) throws IOException {
    File directory = Files.createTempDirectory("scanlab-program-").toFile();
    File program = new File(directory, "scanlab");
    directory.deleteOnExit();
    program.deleteOnExit();
    NativeLibrary.unpack(NativeLibrary.folder() + "scanlab", program.toPath());
    program.setExecutable(true);
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, program.getPath());
    Process process = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> end(process)));
    return process;
  }

  /** Ctrl-C reaches the program too, which may have last words. A signal to the JVM alone is passed on. */
  private static void end(Process process) {
    try {
      if (!process.waitFor(1, TimeUnit.SECONDS)) {
        process.destroy();
        process.waitFor();
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
    }
  }
}
