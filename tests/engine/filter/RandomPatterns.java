import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Usage: RandomPatterns SEED COUNT. Prints random comparators with the JDK's answers, for test_recorded. */
public class RandomPatterns {
  static final String[] CHARACTERS = ("a a a a b b b c A B k K s S i I 1 2 _ - . , ] & ^ # \n \n \r \r\n \t \u000B "
      + "\u0085 \u2028 \u00A0 \u00E9 \u00C9 \u00DF \u1E9E \u00B5 \u00FF \u212A \u017F \u0130 \u0131 \u01C5 \u03A3 "
      + "\u03C3 \u03C2 \u0391 \u0436 \u0416 \u0301 \u0663 \u4E2D \u3042 \uAC00 \u200D \uFFFD \uD83D\uDE00 "
      + "\uD801\uDC00 \uD801\uDC28 \uD83C\uDDE9").split(" ");
  static final String[] ESCAPES = ("\\d \\D \\w \\w \\W \\s \\S \\h \\H \\v \\V \\n \\r \\t \\. \\- \\] \\x41 \\xe9 "
      + "\\x{1F600} \\u0061 \\uD83D\\uDE00 \\uD83D \\0141 \\cJ \\e \\Qa.\\E \\Q]\\E \\Q1\\E \\pL \\PL \\N{DIGIT~ONE}").split(" ");
  static final String[] PROPERTIES = ("Lower Upper Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space ASCII "
      + "L Lu Ll Lt LC LD L1 all M Mn N Nd P Pd S So Z Zs C Cc Cf Cs Cn IsL IsLu gc=Ll IsAlphabetic IsLetter IsDigit "
      + "IsLowercase IsUppercase IsTitlecase IsWhite_Space IsPunctuation IsControl IsHex_Digit IsIdeographic IsWord "
      + "IsAssigned IsJoin_Control IsAlnum IsBlank IsGraph IsPrint IsLower Isalpha IsASCII lower IsLatin IsGreek IsHan "
      + "sc=cyrillic script=Common IsHangul InGreek InBasicLatin InBasic_Latin InLatin-1~Supplement blk=Hiragana "
      + "InCJKUnifiedIdeographs InCJK_UNIFIED_IDEOGRAPHS InEmoticons InGreek_and_Coptic javaLowerCase javaUpperCase "
      + "javaTitleCase javaWhitespace javaLetterOrDigit javaSpaceChar javaISOControl javaDefined javaMirrored "
      + "javaJavaIdentifierStart javaJavaIdentifierPart javaUnicodeIdentifierStart javaUnicodeIdentifierPart "
      + "javaIdentifierIgnorable Letter IsNothing InNothing").split(" ");
  static final String[] CHARSETS = ("UTF-16 UTF-16BE UTF-16LE US-ASCII ISO-8859-1 ISO-8859-7 ISO-8859-15 KOI8-R IBM037 "
      + "windows-1251 windows-1252 windows-1258 GBK GB2312 GB18030 Big5 Shift_JIS windows-31j EUC-JP EUC-KR").split(" ");

  static Random random;
  static int joniCases;
  static final List<byte[]> values = new ArrayList<>();
  static boolean narrow; // few characters, so that structure decides more matches

  static String pick(String... choices) {
    return choices[random.nextInt(choices.length)].replace('~', ' ');
  }

  static boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  static String character() {
    return narrow || oneIn(3) ? pick("a", "a", "b", "b", "c", "A", "~", "\n") : pick(CHARACTERS);
  }

  static String text(int most) {
    StringBuilder text = new StringBuilder();
    for (int n = random.nextInt(most + 1); n > 0; n--) text.append(character());
    return text.toString();
  }

  static String single() {
    if (narrow ? !oneIn(6) : oneIn(2)) return character();
    return narrow || !oneIn(3) ? pick(ESCAPES) : pick("\\p{", "\\p{", "\\P{") + pick(PROPERTIES) + "}";
  }

  static String characterClass(int depth) {
    StringBuilder text = new StringBuilder(oneIn(4) ? "[^" : "[");
    for (int n = 1 + random.nextInt(3); n > 0; n--) {
      if (oneIn(4)) text.append(pick("a-c", "A-Z", "a-z", "0-9", "\u00E0-\u00FF", "\u0391-\u03A9", "\\x00-\\x{10FFFF}"));
      else text.append(depth > 0 && oneIn(5) ? characterClass(depth - 1) : single());
      if (oneIn(n > 1 ? 5 : 100)) text.append("&&");
    }
    return text + "]";
  }

  static String item(int depth) {
    int kind = random.nextInt(depth > 0 ? 22 : 15);
    if (kind < 8) return single();
    if (kind < 10) return characterClass(2);
    if (kind < 11) return ".";
    if (kind < 13) return pick("^", "$", "^", "$", "\\b", "\\B", "\\A", "\\z", "\\Z", "\\G", "\\R", "\\X");
    if (kind < 14) return oneIn(8) ? pick("\\k<n>", "\\3", "\\11") : pick("\\1", "\\1", "\\2", "a");
    if (kind < 15) return oneIn(6) ? pick("(", ")", "{", "}", "\\", "[", "\\y", "{2}", "#") : "(?" + flags() + ")";
    return pick("(", "(", "(", "(?:", "(?:", "(?<n>", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?" + flags() + ":")
        + choices(depth - 1) + ")";
  }

  static String flags() {
    return pick("i", "i", "iu", "iu", "m", "-s", "d", "md", "U", "iU", "x", "-i", "m-s");
  }

  static String choices(int depth) {
    StringBuilder text = new StringBuilder();
    for (int n = oneIn(20) ? 0 : 1 + random.nextInt(3); n > 0; n--) {
      text.append(item(depth));
      if (oneIn(3)) text.append(pick("*", "+", "?", "*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{0}"))
          .append(pick("", "", "", "?", "+"));
    }
    return oneIn(5) ? text + "|" + choices(depth) : text.toString();
  }

  static String escaped(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte b : bytes)
      text.append(b < ' ' || b > '~' || b == '\\' || b == '"' ? String.format("\\\\x%02X", b) : (char) b);
    return text.toString();
  }

  static void newValues(Charset charset, boolean damaged) {
    values.clear();
    List<String> cells = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      byte[] value = text(i < 12 ? 3 : 8).getBytes(charset);
      if (damaged && i > 18 && value.length > 0) value[random.nextInt(value.length)] = (byte) (128 + random.nextInt(128));
      // What Unicode 13 leaves unassigned, a later version may not.
      if (!new String(value, charset).codePoints().allMatch(Character::isDefined)) value = new byte[0];
      values.add(value);
      cells.add(String.format("[\"r\",\"f\",\"%02d\",1,\"%s\"]", i, escaped(value)));
    }
    System.out.println("{\"cells\":[" + String.join(",", cells) + "]}");
  }

  static void print(String comparator, String trace, boolean mayRefuse) {
    System.out.println("{\"comparator\":\"" + escaped(comparator.getBytes(StandardCharsets.UTF_8)) + "\",\"trace\":\""
        + trace + (mayRefuse ? "\",\"may_refuse\":true}" : "\"}"));
  }

  static String trace(Predicate<byte[]> test) {
    StringBuilder trace = new StringBuilder("fg ");
    for (byte[] value : values) trace.append(test.test(value) ? '0' : '3');
    return trace.toString();
  }

  static String pattern() {
    return oneIn(4) ? "^(?:" + choices(3) + ")$" : choices(2);
  }

  static void javaCase(Charset charset) {
    int flags = oneIn(2) ? Pattern.DOTALL : random.nextInt(512) & random.nextInt(512) & ~Pattern.CANON_EQ;
    String pattern = pattern(), comparator = "regex:" + flags + ":" + charset + ":" + pattern;
    try {
      Pattern compiled = Pattern.compile(pattern, flags);
      print(comparator, trace(value -> compiled.matcher(new String(value, charset)).find()),
          !charset.name().startsWith("UTF") && charset.newEncoder().maxBytesPerChar() > 1);
    } catch (PatternSyntaxException e) {
      print(comparator, "PatternSyntaxException", true);
    } catch (IndexOutOfBoundsException | NullPointerException e) {
      // The JDK's own faults have no answer to compare with.
    }
  }

  static void substringCase() {
    String wanted = text(2);
    print("substring:" + wanted, trace(value -> new String(value, StandardCharsets.UTF_8).toLowerCase(Locale.ROOT)
        .contains(wanted.toLowerCase(Locale.ROOT))), false);
  }

  static Object constant(String owner, String name) throws ReflectiveOperationException {
    return Class.forName(owner).getField(name).get(null);
  }

  /** Calls Joni as RegexStringComparator does for a cell in the memstore. */
  static void joniCase() throws ReflectiveOperationException {
    int flags = random.nextInt(64) & (Pattern.CASE_INSENSITIVE | Pattern.DOTALL | Pattern.MULTILINE), options = 0;
    String[][] names = {{"2", "IGNORECASE"}, {"32", "MULTILINE"}, {"8", "NEGATE_SINGLELINE"}};
    for (String[] name : names)
      if ((flags & Integer.parseInt(name[0])) != 0) options |= (Integer) constant("org.joni.Option", name[1]);
    String pattern = pattern();
    byte[] bytes = pattern.getBytes(StandardCharsets.UTF_8);
    Class<?> type = Class.forName("org.joni.Regex");
    Object encoding = constant("org.jcodings.specific.NonStrictUTF8Encoding", "INSTANCE");
    StringBuilder trace = new StringBuilder("fg ");
    try {
      Object regex = type.getConstructor(byte[].class, int.class, int.class, int.class,
          Class.forName("org.jcodings.Encoding"), Class.forName("org.joni.Syntax"))
          .newInstance(bytes, 0, bytes.length, options, encoding, constant("org.joni.Syntax", "Java"));
      for (byte[] value : values) {
        Object found = Class.forName("org.joni.Matcher").getMethod("search", int.class, int.class, int.class).invoke(
            type.getMethod("matcher", byte[].class).invoke(regex, value), 0, value.length,
            type.getMethod("getOptions").invoke(regex));
        trace.append((Integer) found >= 0 ? '0' : '3');
      }
    } catch (java.lang.reflect.InvocationTargetException e) {
      trace = new StringBuilder("PatternSyntaxException");
    }
    print("joni:" + flags + ":" + pattern, trace.toString(), true);
  }

  @SuppressWarnings({"removal", "deprecation"})
  static void joniCaseUnlessItHangs() throws InterruptedException {
    Thread thread = new Thread(new java.util.concurrent.FutureTask<Void>(() -> {
      joniCase();
      return null;
    }));
    thread.start();
    thread.join(joniCases++ < 10 ? 2000 : 50);
    thread.stop();
  }

  public static void main(String[] arguments) throws InterruptedException {
    random = new Random(Long.parseLong(arguments[0]));
    boolean hasJoni = ClassLoader.getSystemResource("org/joni/Regex.class") != null;
    boolean isValid = false; // Joni can loop for ever on what is not UTF-8
    Charset charset = StandardCharsets.UTF_8;
    for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
      if (i % 40 == 0) {
        narrow = oneIn(3);
        charset = oneIn(5) ? Charset.forName(pick(CHARSETS)) : StandardCharsets.UTF_8;
        isValid = charset == StandardCharsets.UTF_8 && oneIn(2);
        newValues(charset, !isValid && !narrow);
      }
      if (oneIn(10)) substringCase();
      else if (hasJoni && isValid && oneIn(3)) joniCaseUnlessItHangs();
      else javaCase(charset);
    }
  }
}
