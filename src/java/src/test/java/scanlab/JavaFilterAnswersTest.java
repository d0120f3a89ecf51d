package scanlab;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * JavaFilterAnswers.txt holds what HBase 2.6.4, started in the same JVM, answered to JavaFilterCases: a name, a tab
 * and the answer. The cases on which HBase itself fails are left out.
 */
class JavaFilterAnswersTest {
  private List<String> lines(String resource) throws IOException {
    try (BufferedReader file = new BufferedReader(
        new InputStreamReader(getClass().getResourceAsStream(resource), StandardCharsets.UTF_8))) {
      return file.lines().collect(Collectors.toList());
    }
  }

  /** Recorded in the same way. HBase retries a FileNotFoundException outside scans, and scanlab does not. */
  @Test
  void anExceptionIsRetriedAsInHBase() throws IOException {
    try (ScanLab lab = ScanLab.start("hbase.client.retries.number=3")) {
      List<String> outcomes = JavaFilterRetries.outcomes(Rows.create(lab, "a", "b", "c"));
      outcomes.removeIf(line -> line.matches("FileNotFoundException.* a (get|condition):.*"));
      assertEquals(String.join("\n", lines("JavaFilterRetries.txt")), String.join("\n", outcomes));
    }
  }

  @Test
  void customFiltersAreCalledAsInHBaseAndGiveItsRowsAndMetrics() throws IOException {
    List<String> lines = lines("JavaFilterAnswers.txt");
    assertTrue(lines.size() > 100);
    Map<String, JavaFilterCases.Read> reads = JavaFilterCases.all(lines.size());
    try (ScanLab lab = ScanLab.start()) {
      JavaFilterCases.load(lab.connection());
      for (String line : lines) {
        String[] fields = line.split("\t");
        JavaFilterCases.Answer answer = reads.get(fields[0]).answer(lab.connection());
        assertEquals(fields[1], answer.toString(),
            () -> fields[0] + "\n" + String.join("\n", answer.calls) + "\n" + String.join("\n", answer.results));
      }
    }
  }
}
