module Travel
  # Lays statements out as a Java class, with those members and imports of java/*.java that they use.
  module JavaFile
    SOURCES = {} # the build fills it in
    ENTRIES = %w[stopCluster( main( confirm(].freeze
    WIDTH = 100
    PART = 40_000    # bytes of source that surely fit in one method
    MOST_BREAKS = 800 # javac takes a chain of calls by recursion

    class << self
      # A member of the frame takes the place of the helper with its name.
      def write(frame, heading, name, methods, fields)
        own = methods.join("\n")
        source = SOURCES['Helpers'] + SOURCES[frame]
        all = members(SOURCES[frame]).merge(members(SOURCES['Helpers'])) { |_, first, _| first }
        all.reject! { |word, text| text.include?('abstract ') || own.start_with?("  void #{word}") }
        used = all.select { |word, _| ENTRIES.include?(word) }
        fresh = [own, *used.values]
        until fresh.empty?
          code = fresh.join
          fresh = all.select { |word, _| !used.key?(word) && uses?(code, word) }.tap { |found| used.merge!(found) }.values
        end
        variables, helpers = all.select { |word, _| used.key?(word) }.values.partition { |text| text.end_with?(";\n") }
        raise Refusal, "the class cannot be called #{name}, which is a name that it uses" if all.key?(name) || source.include?(".#{name};")

        body = [(variables + fields.map { |field| "  private #{field};\n" }).join, own, *helpers].join("\n")
        "#{comment(heading, '')}#{imports(source, body)}\npublic class #{name} {\n#{body}}\n"
      end

      def comment(lines, indent = '    ')
        lines.map { |line| fill(line.split(' '), "#{indent}// ", "#{indent}// ") }.join
      end

      # nil if it is too long for Java.
      def statement(code)
        return if code.count_bytewise(JavaTarget::BREAK) > MOST_BREAKS

        code.split("\n").each_with_index.map do |line, at|
          fill(line.split(JavaTarget::BREAK), ' ' * (at == 0 ? 4 : 6), ' ' * 6)
        end.join
      end

      # A class has room for only so much code and so many constants, so a long method runs classes of its own.
      def body(pieces)
        return pieces.join if pieces.sum(&:bytesize) < PART

        size = PART + 1
        parts = pieces.each_with_object([]) do |piece, found|
          size = piece.bytesize if (full = (size += piece.bytesize) > PART)
          full ? found << [piece] : found.last << piece
        end
        parts.map { |part| "    new Action() { public void run() throws Exception {\n#{part.join}    } }.run();\n" }.join
      end

      private

      def fill(words, first, later)
        lines = [first + words.first.to_s]
        words.drop(1).each do |word|
          word = " #{word}" unless word.start_with?('.') && !first.end_with?('// ')
          lines.last.bytesize + word.bytesize <= WIDTH ? lines.last << word : lines << later + word.lstrip
        end
        "#{lines.join("\n")}\n"
      end

      # By name, with a bracket after a method's. Overloads go together.
      def members(source)
        inside = source.partition(" {\n").last.delete_suffix("}\n")
        inside.split(/\n\n(?=  \S)/).each_with_object({}) do |text, found|
          head = text.lines.find { |line| !line.lstrip.start_with?('/*', '*', '@') }
          word = head[/(?:class|interface) (\w+)/, 1] || head[/\A[^(]*?(\w+)( =|;)/, 1] || head[/\w+\(/]
          text = text.delete_prefix("  @Override\n").sub(/^  (?=(?!public)\w)/, '  private ').chomp
          found[word] = [found[word], "#{text}\n"].compact.join("\n")
        end
      end

      def uses?(code, word)
        name = word.chomp('(')
        code.include?(name) && /(?<![\w."])#{name}#{name == word ? '(?![\w"])' : '\('}|::#{name}\b/.match?(code)
      end

      def imports(source, body)
        lines = source.lines.select { |line| line.start_with?('import ') }.uniq.select do |line|
          uses?(body, line.split('.').last.chomp(";\n"))
        end
        lines.sort.partition { |line| line.include?(' static ') }.reject(&:empty?).map(&:join).join("\n")
      end
    end
  end
end
