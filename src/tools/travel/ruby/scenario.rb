# A scenario is printed in three passes. It is run as it stands (Scenario). Its steps are cut down to what the
# target can say, and those are run too, to see that the answers stay (Target). Then they are put into words.
module Travel
  # The user's scenario is to blame.
  class Refusal < StandardError; end

  # Bytes stay escaped throughout, in the one spelling that HBase prints, so all text here is printable ASCII.
  module Text
    def spelled(escaped) = escaped.is_a?(Integer) ? escaped.to_s : Native.escape(Native.unescape(escaped))
    def replace_all(text, old, new) = text.include?(old) ? text.split_bytewise(old, -1).join(new) : text
    def slices(text, size) = (0..(text.bytesize - 1) / size).map { |at| text.byteslice(at * size, size) }

    # The qualifier is nil for a whole family.
    def family_and_qualifier(column)
      family, qualifier = spelled(column).split(':', 2)
      [family || '', qualifier]
    end

    # describe() in Helpers.java writes the same.
    def describe(result)
      parts = result['cells'].map do |column, timestamp, value, type|
        replace_all(spelled("#{column}/#{timestamp}") + spelled(type ? " #{type}" : "=#{value}"), ',', '\x2C')
      end
      "#{spelled(result['row'])}: #{(parts + %w[more cursor].select { |flag| result[flag] }).join(', ')}"
    end
  end

  class Step
    READS = %w[get exists scan next].freeze
    MUTATIONS = %w[put delete increment append].freeze
    WRITES = (MUTATIONS + %w[batch mutate_row check_and_mutate load]).freeze

    attr_accessor :line, :fields
    attr_accessor :answer, :now # scanlab's
    attr_accessor :expect       # nil if it has none, and :anything for null
    attr_accessor :stamps       # by row, the timestamp that the server had for a write
    attr_accessor :before       # for a step that changes them, the table's schema or the starts of its regions
    attr_accessor :after
    attr_accessor :scan, :ends_scan   # for a `scan_call`, the number of its scan, and whether that is over
    attr_accessor :left_out, :dropped # whether the target cannot say it, and the fields that it cannot say
    attr_accessor :rehearsed          # the answers under the target's conditions

    def initialize(line, fields)
      @line = line
      fields = whole(fields)
      @expect = fields.key?('expect') ? fields['expect'] || :anything : nil
      @fields = tidy(fields.reject { |name, _| name == 'expect' })
      @dropped = []
    end

    def [](name) = fields[name]
    def op = fields['op']
    def error = answer && answer['error']
    def with(changes) = dup.tap { |step| step.fields = fields.merge(changes).compact }
    def leave_out = dup.tap { |step| step.left_out = true }
    def drop(names) = with(names.map { |name| [name, nil] }.to_h).tap { |step| step.dropped += names & fields.keys }

    # A step that stands for a part of this one, and has no answer of its own.
    def part(fields)
      with({}).tap { |step| step.fields, step.answer, step.expect = fields.compact, {}, nil }
    end

    # Each has its row.
    def mutations
      MUTATIONS.include?(op) ? [fields] : (self['mutations'] || []).map { |one| { 'row' => self['row'] }.merge(one) }
    end

    private

    # JSON has one kind of number, but Java does not take 5.0 for 5.
    def whole(value)
      case value
      when Hash then value.transform_values { |each| whole(each) }
      when Array then value.map { |each| whole(each) }
      when Float then value.abs < 2**53 && value == value.floor ? value.to_i : value
      else value
      end
    end

    def tidy(fields)
      fields = fields.compact
      fields['op'] = fields['op'].downcase if fields['op'].is_a?(String)
      fields['mutations'] = fields['mutations'].map { |one| one.is_a?(Hash) ? tidy(one) : one } if fields['mutations'].is_a?(Array)
      fields
    end
  end

  # The steps from one `start` to the next, with scanlab's answers.
  class Scenario
    include Text

    attr_reader :config, :steps, :start

    def self.all(lines, settings)
      groups = []
      lines.each do |line, fields|
        step = Step.new(line, fields)
        groups << [step.op == 'start' ? step : Step.new(line, 'op' => 'start')] if groups.empty? || step.op == 'start'
        groups.last << step unless step.op == 'start'
      end
      groups.select { |steps| steps.size > 1 }.map { |start, *steps| new(start, steps, settings) }
    end

    def self.run(step)
      Native.step(step.fields)
    rescue ArgumentError => e
      raise Refusal, "line #{step.line}: #{e.message}"
    end

    def initialize(start, steps, settings)
      raise Refusal, "line #{start.line}: start: config must be an object" unless (start['config'] || {}).is_a?(Hash)

      @config = settings.merge((start['config'] || {}).compact).reject { |key, _| key == 'hbase.rootdir' }
      @start = start.with('config' => @config)
      @steps = steps
      @latest = {}
      Scenario.run(@start)
      steps.each { |step| take(step) }
    end

    # The answers by line, when these steps do not run.
    def answers_without(gone)
      (@without ||= {})[gone.first.line] ||= begin
        lines = gone.group_by(&:line)
        Scenario.run(@start)
        steps.reject { |step| lines[step.line] }.map { |step| [step.line, Scenario.run(step)] }.to_h
      end
    end

    private

    def take(step)
      raise Refusal, "line #{step.line}: expect must be an object" unless [NilClass, Symbol, Hash].include?(step.expect.class)

      step.before = look(step)
      step.answer = Scenario.run(step)
      step.after = look(step)
      step.now = Native.now
      step.scan, step.ends_scan = Native.scan_of((step['scanner_id'] || step.answer['scanner_id']).to_i) if step.op == 'scan_call'
      @running = step['running'].nil? ? @running && !step['set'] : step['running'] if step.op == 'clock'
      stamp(step) if Step::WRITES.include?(step.op)
      return unless step.error == 'UnsupportedOperationException' && %w[create alter].include?(step.op)

      raise Refusal, "line #{step.line}: #{step.op}: #{step.answer['message']}"
    end

    def look(step)
      return unless step['table'].is_a?(String)

      case step.op
      when 'alter' then Native.step(op: 'describe', table: step['table'])
      when 'split', 'on_region' then Native.step(op: 'regions', table: step['table'])['regions']
      when 'move' then Native.step(op: 'locate', table: step['table'])['regions']
      end
    end

    # The rule of src/engine/server/row_times.h: while the clock runs, a row gets no timestamp twice.
    def stamp(step)
      step.stamps = Hash.new(step.now)
      return unless @running

      rows = step.mutations.select { |one| Mutations.stamped_by_server?(one) }.map { |one| one['row'] }
      rows = loaded_rows(step) if step.op == 'load' && !step['ts'] && !step.error
      rows.uniq.each do |row|
        key = "#{step['table']} #{spelled(row)}"
        written_at, last = @latest[key]
        step.stamps[row] = last + 1 if last && step.now.between?(written_at, last)
        @latest[key] = [step.now, step.stamps[row]]
      end
    end

    def loaded_rows(step)
      Array.new(step['rows']) { |at| Native.escape(step['prefix']) + format_bytewise('%08d', (step['from'] || 0) + at) }
    end
  end

  # The fields of a put, delete, increment or append.
  module Mutations
    class << self
      # The largest long means the same as none.
      def timestamp(given) = (given unless given.to_s == '9223372036854775807')

      def stamped_by_server?(fields)
        cells = fields['sent'] || fields[fields['op'] == 'delete' ? 'marks' : 'cells'] || []
        return true if %w[increment append].include?(fields['op'])

        cells.empty? ? !timestamp(fields['ts']) : cells.any? { |cell| !timestamp(cell[1]) }
      end

      # Gives it the timestamp that the server would. A mark for the newest version must find that itself.
      def stamped(fields, time)
        return fields if %w[increment append].include?(fields['op'])

        list = %w[sent marks cells].find { |name| fields[name] && !fields[name].empty? }
        return fields['op'] == 'delete' ? fields.merge('ts' => timestamp(fields['ts']) || time) : fields unless list

        cells = fields[list].map do |column, given, *rest|
          newest = list != 'cells' && rest[list == 'sent' ? 1 : 0].to_s.casecmp?('Delete')
          [column, timestamp(given) || (time unless newest), *rest]
        end
        fields.merge(list => cells)
      end
    end
  end
end
