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
  @Test
  void customFiltersAreCalledAsInHBaseAndGiveItsRowsAndMetrics() throws IOException {
    List<String> lines;
    try (BufferedReader file = new BufferedReader(
        new InputStreamReader(getClass().getResourceAsStream("JavaFilterAnswers.txt"), StandardCharsets.UTF_8))) {
      lines = file.lines().collect(Collectors.toList());
    }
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
