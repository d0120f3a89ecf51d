module Travel
  # Commands for HBase's shell, with each read's results in a comment.
  class ShellCommands < Target
    include Filters

    NAME = "HBase's shell".freeze
    LACKS = Cluster::LACKS
    REMEDIES = Cluster::REMEDIES
    OPS = {
      'create' => 'families splits attributes', 'alter' => 'families delete_families attributes', 'disable' => '',
      'enable' => '', 'reopen' => '', 'truncate' => 'keep_splits', 'drop' => '', 'flush' => 'families',
      'compact' => 'families', 'major_compact' => 'families', 'split' => 'row', 'clear_block_cache' => '',
      'create_namespace' => 'namespace', 'drop_namespace' => 'namespace', 'snapshot' => 'snapshot skip_flush',
      'clone_snapshot' => 'snapshot', 'restore_snapshot' => 'snapshot', 'delete_snapshot' => 'snapshot',
      'put' => 'row cells ttl', 'increment' => 'row cells ttl', 'append' => 'row cells ttl', 'delete' => 'row marks ts',
      'load' => 'prefix from rows columns value_bytes ts', 'get' => "rows #{SELECTION}", 'scan' => "#{SCANNING} stop_inclusive"
    }.freeze
    OPTIONS = { 'versions' => 'VERSIONS', 'reversed' => 'REVERSED', 'raw' => 'RAW', 'limit' => 'LIMIT', 'caching' => 'CACHE',
                'cache_blocks' => 'CACHE_BLOCKS', 'batch' => 'BATCH', 'max_result_size' => 'MAX_RESULT_SIZE',
                'allow_partial' => 'ALLOW_PARTIAL_RESULTS' }.freeze
    PACKAGES = { 'CompareOperator' => '', 'Pair' => 'util.' }.freeze
    SHOWN = 20

    def self.write(scenarios, file, _)
      raise Refusal, "line #{scenarios[1].start.line}: a second start cannot be said in #{NAME}" if scenarios.size > 1

      "# The scenario #{file}, for HBase's shell.\n#{new(scenarios.first).script}"
    end

    def script
      @imports = []
      lines = @steps.flat_map { |step| written(@step = step) }
      unsaid = @scenario.config.keys - settings_of(:table, :family).keys
      head = notes(@scenario.start)
      head << "These settings are left out, which changes no result: #{Native.escape(unsaid.join(', '))}" if unsaid.any?
      (head.map { |line| "# #{line}" } + @imports.uniq.sort.map { |name| "import #{name}" } + lines).map { |line| "#{line}\n" }.join
    end

    private

    def client_settings = {}

    def written(step)
      quick, slow = step.rehearsed.map { |answer| strays?(step, answer) }
      return unsaid_read(step) if quick

      remarks = notes(step) + (slow ? ['HBase may answer otherwise if it has compacted, or if time has passed.'] : [])
      remarks.map { |line| "# #{line}" } + (step.left_out ? [] : [commands(step), outcome(step)].flatten)
    end

    # A read can go, unless it is what the scenario is about.
    def unsaid_read(step)
      last = @steps.reverse.find { |each| Step::READS.include?(each.op) }
      raise Refusal, cause(step) if step.dropped.empty? || !Step::READS.include?(step.op) || fails?(step) || step.equal?(last)

      ["# Line #{step.line}: #{step.op} is left out, since the shell lacks its #{step.dropped.join(', ')}."]
    end

    def cause(step)
      reads = @folded.select { |each| each.op == 'next' && each.line >= step.line }.first(2)
      return super unless step.dropped.empty? && reads.size == 2 && reads[0].line == step.line && reads[0]['scanner'] == reads[1]['scanner']

      "line #{reads[1].line}: next cannot be said in #{NAME}, and a single scan gets another answer"
    end

    # The shell holds no scanner open, so one `scan` stands for a scanner's steps, where the first of them reads.
    def lower(steps)
      openings, scans = {}, {}
      whole = steps.flat_map do |step|
        name = step['scanner']
        scans.delete(name) if step.op == 'open'
        openings[name] = step if step.op == 'open' && !step.error
        next [] if openings[name] && (step.op == 'close' || openings[name].equal?(step))
        next step.op == 'open' ? step.with('op' => 'scan', 'scanner' => nil) : step unless step.op == 'next' && openings[name]

        first = !scans[name]
        scans[name] ||= step.with('n' => nil, 'fetch_once' => nil).with(openings[name].fields.merge('op' => 'scan', 'scanner' => nil))
        read_on(scans[name], step) unless first
        scans[name].fields = scans[name].with('limit' => rows_read(scans[name], step) || openings[name]['limit']).fields
        first ? scans[name] : []
      end
      super(whole)
    end

    def read_on(scan, step)
      expects = [scan, step].map { |each| each.expect.is_a?(Hash) ? each.expect : each.answer }
      scan.expect, scan.answer = joined(*expects), joined(scan.answer, step.answer)
    end

    def joined(first, second)
      second['error'] ? second : %w[count results].map { |key| [key, first[key] && second[key] && first[key] + second[key]] }.to_h
    end

    # nil unless the steps stopped reading before the end.
    def rows_read(scan, step)
      return if step.error || !(step['fetch_once'] || step['n'] == step.answer['count'])

      scan.answer['results']&.map { |result| result['row'] }&.uniq&.size || scan.answer['count']
    end

    def simplify(step)
      plain = super
      return plain.leave_out if plain.error && !fails_alike?(plain)

      case plain.op
      when 'batch', 'mutate_row', *Step::MUTATIONS then single_cells(plain)
      when 'get' then single_rows(plain)
      when 'scan' then bounds(plain)
      when 'split' then plain['row'] ? plain : (plain.after - plain.before).map { |row| plain.with('row' => row) }
      else plain
      end
    end

    # The shell makes good some mistakes, and several commands would not fail as one.
    def fails_alike?(step)
      %w[get scan].include?(step.op) || (step.op == 'create' ? step.error != 'IllegalArgumentException' : step['cells']&.size == 1)
    end

    def single_cells(step)
      parts = step.mutations.flat_map do |one|
        list = one['op'] == 'delete' ? 'marks' : 'cells'
        next [one] if one[list].nil? || one[list].empty?

        one[list].map { |cell| one.merge(list => [cell]) }
      end
      parts = parts.map { |fields| step.part(fields.merge('table' => step['table'])) }
      parts.size == 1 && Step::MUTATIONS.include?(step.op) ? step : parts.map { |part| part['sent'] ? part.leave_out : part }
    end

    def single_rows(step)
      return step.with('rows' => step['rows'].first(1)) if step.error || step['rows'].size == 1
      return step.leave_out if step['rows'].empty?

      step['rows'].map do |row|
        own = [step.answer, step.expect].map do |whole|
          next unless whole.is_a?(Hash) && whole['results']

          found = whole['results'].select { |result| spelled(result['row']) == spelled(row) }.first(1)
          { 'count' => found.size, 'results' => found }
        end
        step.part(step.fields.merge('rows' => [row])).tap { |part| part.answer, part.expect = own[0] || {}, own[1] }
      end
    end

    # The shell's range has its start and lacks its stop, unless the two are one row.
    def bounds(step)
      start, stop = step['start'], step['stop']
      if step['prefix'] && (start || stop)
        kept = Native.unescape(step['prefix']).bytes.reverse.drop_while { |byte| byte == 255 }.reverse
        start ||= step['prefix']
        stop ||= Native.escape((kept.empty? ? [] : kept[0..-2] << kept.last + 1).pack('C*'))
      end
      start = beside(start, step['reversed']) if step['start'] && step['start_inclusive'] == false
      stop = beside(stop, step['reversed']) if step['stop'] && step['stop_inclusive']
      plain = step.with('start' => start, 'stop' => stop, 'prefix' => (step['prefix'] unless start || stop), 'start_inclusive' => nil,
                        'stop_inclusive' => (true if start && stop && !start.empty? && spelled(start) == spelled(stop)))
      plain.dropped += ['exclusive start'] if step['reversed'] && step['start_inclusive'] == false && start != step['start']
      plain.dropped += ['inclusive stop'] if step['reversed'] && step['stop_inclusive'] && stop != step['stop']
      plain.dropped += ['exclusive stop'] if plain['stop_inclusive'] && !step['stop_inclusive']
      plain.drop(%w[versions limit caching batch max_result_size].select { |field| plain[field] && plain[field] < 1 })
    end

    # The row after this one, or one that is close enough before it.
    def beside(row, before)
      *rest, last = Native.unescape(row).bytes
      return last ? "#{row}\\x00" : row unless before && last

      Native.escape((last == 0 ? rest : rest + [last - 1] + [255] * 4).pack('C*'))
    end

    def commands(step)
      table = text(step['table']) if step['table']
      case step.op
      when 'put', 'increment', 'append' then write(step, table)
      when 'delete' then delete(step, table)
      when 'load' then load(step, table)
      when 'get' then command('get', table, quoted(step['rows'][0]), options(step))
      when 'scan' then command('scan', table, options(step))
      when 'create', 'alter' then command(step.op, table, *schema_arguments(step))
      when 'reopen' then %w[disable enable].map { |name| command(name, table) }
      when 'truncate' then command(step['keep_splits'] ? 'truncate_preserve' : 'truncate', table)
      when 'flush' then for_families(step, table)
      when 'compact', 'major_compact' then for_families(step, table) << "# Go on when compaction_state #{table} is NONE."
      when 'split' then [command('split', table, quoted(step['row'])), "# Go on when list_regions #{table} shows the daughters."]
      when 'create_namespace', 'drop_namespace' then command(step.op, text(step['namespace']))
      when 'snapshot' then command('snapshot', table, text(step['snapshot']), ('{SKIP_FLUSH => true}' if step['skip_flush']))
      when 'clone_snapshot' then command(step.op, text(step['snapshot']), table)
      when 'restore_snapshot', 'delete_snapshot' then command(step.op, text(step['snapshot']))
      else command(step.op, table)
      end
    end

    def outcome(step)
      own = shown(view(step.answer, floating(step)))
      (fails?(step) ? ['Expected:', *shown(wanted(step)), 'scanlab gives:', *own] : own).map { |line| "#   #{line}" }
    end

    def shown(answer)
      return ["ERROR #{Native.escape(answer['error'].to_s)}"] if answer['error']

      lines = answer['results'] || []
      return answer['count'] ? ["#{answer['count']} row(s)"] : [] if lines.empty?

      lines.size > SHOWN ? lines.first(SHOWN) << "and #{lines.size - SHOWN} more" : lines
    end

    def for_families(step, table)
      families = step['families']&.any? ? step['families'].map { |family| quoted(family) } : [nil]
      families.map { |family| command(step.op, table, family) }
    end

    def write(step, table)
      name, *rest = (step['cells'] || []).first || unknown("#{step.op} without cells")
      value = step.op == 'increment' ? rest.last.to_s : quoted(rest.last)
      command(step.op == 'increment' ? 'incr' : step.op, table, quoted(step['row']), column(name, ':'), value,
              (rest.first&.to_s if step.op == 'put'), step['ttl'] && "{TTL => #{step['ttl']}}")
    end

    def delete(step, table)
      name, time, type = (step['marks'] || []).first
      return command('deleteall', table, quoted(step['row']), *(["''", step['ts'].to_s] if step['ts'])) unless name

      type = (type || 'delete').downcase
      marked = type.start_with?('deletefamily') ? quoted(family_and_qualifier(name)[0]) : column(name, ':')
      command(%w[delete deletefamilyversion].include?(type) ? 'delete' : 'deleteall', table, quoted(step['row']), marked, time&.to_s)
    end

    def load(step, table)
      from, size = step['from'] || 0, step['value_bytes']
      puts = step['columns'].map { |name| "  #{command('put', table, 'key', column(name, ':'), 'value', step['ts']&.to_s)}" }
      ["(#{from}...#{from + step['rows']}).each do |i|", "  key = #{text(step['prefix'])} + '%08d' % i",
       "  value = (key * #{size / 8 + 1}).byteslice(0, #{size})", *puts, 'end']
    end

    def column(name, after_family = '')
      family, qualifier = family_and_qualifier(name)
      unknown('a qualifier with a colon') if qualifier&.include?(':')
      quoted(qualifier ? "#{family}:#{qualifier}" : family + after_family)
    end

    def options(step)
      range = step['time_range']
      columns = step['columns'] if step['columns']&.any?
      range ||= [0, 0x7FFF_FFFF_FFFF_FFFF] if step.op == 'get' && step['versions'] && !columns # or it refuses VERSIONS
      language = step['filter'].is_a?(String)
      pairs = { 'ROWPREFIXFILTER' => step['prefix'], 'STARTROW' => step['start'], 'STOPROW' => step['stop'] }
              .compact.transform_values { |row| quoted(row) }
      pairs['COLUMNS'] = columns && "[#{columns.map { |name| column(name) }.join(', ')}]"
      pairs['TIMERANGE'] = range && "[#{range.join(', ')}]"
      pairs['FILTER'] = step['filter'] && (language ? quoted(step['filter']) : filter_of(step))
      OPTIONS.each { |field, name| pairs[name] = step[field]&.to_s }
      pairs['READ_TYPE'] = step['read_type'] && text(step['read_type'].upcase)
      counters = step.expect['metrics'] if step.op == 'scan' && step.expect.is_a?(Hash)
      pairs['ALL_METRICS'] = 'true' if counters && counters != step.answer['metrics']
      table_of(pairs.compact)
    end

    def schema_arguments(step)
      families = step['families'].map do |family|
        rest = family.reject { |key, _| key == 'NAME' }
        unknown("the unsetting of a family's attribute") if rest.any? { |_, value| value.nil? } && step.op == 'alter'
        name = quoted(family['NAME'])
        next name if rest.empty? && step.op == 'create'

        table_of({ 'NAME' => name }.merge(pairs(rest, Shell::SchemaChange::FAMILY_KEYS)))
      end
      own = step['attributes'] || {}
      unset = own.keys.select { |key| own[key].nil? && step.before&.dig('attributes', key) }
      table = pairs(own, Shell::SchemaChange::TABLE_KEYS)
      table['SPLITS'] = "[#{step['splits'].map { |row| text(spelled(row)) }.join(', ')}]" if step['splits']&.any? # it unescapes these
      families + [table_of(table)] +
        unset.map { |key| table_of('METHOD' => "'table_att_unset'", 'NAME' => text(key.delete_prefix('metadata.'))) } +
        (step['delete_families'] || []).map { |family| table_of('NAME' => quoted(family), 'METHOD' => "'delete'") }
    end

    def pairs(attributes, known)
      groups = attributes.compact.group_by do |key, _|
        known.include?(key) ? nil : key.include?('.') && !key.start_with?('metadata.') ? 'CONFIGURATION' : 'METADATA'
      end
      plain = (groups.delete(nil) || []).map { |key, value| [key, value.to_i.to_s == value ? value : text(value)] }.to_h
      groups.each do |group, rest|
        plain[group] = table_of(rest.map { |key, value| [text(key.delete_prefix('metadata.')), text(value)] }.to_h)
      end
      plain
    end

    # Ruby's words.

    def command(name, *arguments) = "#{name} #{arguments.compact.join(', ')}"
    def table_of(pairs) = pairs.empty? ? nil : "{#{pairs.map { |key, value| "#{key} => #{value}" }.join(', ')}}"
    def make(type, *arguments) = "#{constant(*type.split('.'))}.new#{"(#{arguments.join(', ')})" if arguments.any?}"
    def list(items) = "java.util.Arrays.asList(#{items.join(', ')})"
    def prefixes(items) = "[#{items.join(', ')}].to_java(Java::byte[])"
    def mask(flags) = "[#{flags.join(', ')}].to_java(:byte)"
    def chance(digits) = digits
    def null = 'nil'
    def long(value) = Integer(value).to_s
    def text(value) = quoted(Native.escape(value))
    def bytes(escaped) = "#{quoted(escaped)}.to_java_bytes"
    def parsed(language) = "#{make('ParseFilter')}.parseFilterString(#{bytes(language)})"
    def with_flags(filter, *flags) = "#{filter}.tap { |f| f.setFilterIfMissing(#{flags[0]}); f.setLatestVersionOnly(#{flags[1]}) }"

    def constant(type, *rest)
      @imports << "org.apache.hadoop.hbase.#{PACKAGES[type] || 'filter.'}#{type}"
      [type, *rest].join('::')
    end

    def quoted(escaped)
      ascii = spelled(escaped)
      return "[#{slices(Native.unescape(ascii), 10_000).map { |part| text(part) }.join(', ')}].join" if ascii.bytesize > 60_000
      return "'#{ascii}'" if ascii.count_bytewise("'\\\\") == 0

      "\"#{replace_all(replace_all(ascii, '"', '\"'), '#', '\#')}\""
    end
  end
end
