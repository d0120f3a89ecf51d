module Travel
  # The one mapping from steps to calls of HBase's Java client. What the calls need is in java/Helpers.java.
  class JavaTarget < Target
    include Filters

    GETTING = "#{SELECTION} cache_blocks family_time_ranges family_limit family_offset load_on_demand".freeze
    SCAN = "#{SCANNING} #{GETTING} start_inclusive stop_inclusive need_cursor".freeze
    CHANGE = 'row cells sent ttl durability time_range'.freeze
    OPS = {
      'create' => 'families splits attributes', 'alter' => 'families delete_families attributes', 'disable' => '',
      'enable' => '', 'reopen' => '', 'truncate' => 'keep_splits', 'drop' => '', 'flush' => 'families row', 'compact' => 'row',
      'major_compact' => 'row', 'split' => 'row', 'merge' => 'row count run_janitor', 'regions' => '', 'move' => 'row',
      'assign' => 'row', 'unassign' => 'row', 'clear_block_cache' => '', 'create_namespace' => 'namespace',
      'drop_namespace' => 'namespace', 'snapshot' => 'snapshot skip_flush', 'clone_snapshot' => 'snapshot',
      'restore_snapshot' => 'snapshot', 'delete_snapshot' => 'snapshot', 'put' => CHANGE, 'increment' => CHANGE,
      'append' => CHANGE, 'delete' => 'row marks sent ts durability', 'batch' => 'mutations', 'mutate_row' => 'row mutations',
      'check_and_mutate' => 'row if mutations', 'load' => 'prefix from rows columns value_bytes ts',
      'get' => "rows #{GETTING}", 'exists' => "rows #{GETTING}", 'scan' => SCAN, 'open' => "scanner #{SCAN}",
      'next' => 'scanner n fetch_once', 'close' => 'scanner', 'expire_scanners' => '', 'fault' => 'kind call always', 'clear_faults' => ''
    }.freeze
    FAULTS = %w[reply_lost server_busy lease_lapsed region_moved].freeze
    SETTERS = {
      'versions' => 'readVersions', 'cache_blocks' => 'setCacheBlocks', 'family_limit' => 'setMaxResultsPerColumnFamily',
      'family_offset' => 'setRowOffsetPerColumnFamily', 'load_on_demand' => 'setLoadColumnFamiliesOnDemand',
      'reversed' => 'setReversed', 'raw' => 'setRaw', 'caching' => 'setCaching', 'batch' => 'setBatch', 'limit' => 'setLimit',
      'max_result_size' => 'setMaxResultSize', 'allow_partial' => 'setAllowPartialResults', 'need_cursor' => 'setNeedCursorResult'
    }.freeze
    FAMILY_SETTERS = { 'VERSIONS' => 'setMaxVersions', 'MIN_VERSIONS' => 'setMinVersions', 'TTL' => 'setTimeToLive',
                       'BLOCKSIZE' => 'setBlocksize' }.freeze
    MARKS = { 'delete' => 'addColumn', 'deletecolumn' => 'addColumns', 'deletefamily' => 'addFamily',
              'deletefamilyversion' => 'addFamilyVersion' }.freeze
    TYPES = %w[Put Delete DeleteColumn DeleteFamily DeleteFamilyVersion].freeze
    BREAK = "\t".freeze # where a long line may be broken
    LONG_LIST = 100     # beyond it, items would take too much of a method's 64 KiB
    LONG_STRING = 30_000

    def fields = (@variables || []).each_index.map { |at| "ResultScanner scanner#{at + 1 if at > 0}" }

    private

    def laid_out(code) = JavaFile.statement(code) || unknown("#{@step.op} with so many parts")

    def simplify(step)
      return step.leave_out if step.op == 'fault' && !FAULTS.include?(step['kind'].downcase)

      super.then { |plain| plain.error && plain.op.end_with?('compact') ? plain.leave_out : plain }
    end

    def uses?(*ops) = @steps.any? { |step| ops.include?(step.op) && !step.left_out }
    def rpc_client = uses?('fault', 'clear_faults') ? 'FaultyClient' : uses?('expire_scanners') ? 'LapsingClient' : nil

    # The statements of a step. Those that only gather a long batch are given to the block.
    def statements(step, wanted, &gather)
      @step, @gather = step, gather
      label = string(label(step))
      counted = wanted['error'] ? {} : metrics(step)
      return [call('assertError', label, text(wanted['error']), "() -> #{action(step)}")] if wanted['error']
      return [call('errorOf', "() -> #{action(step)}")] if step.error && !wanted.key?('error')
      return checks(step, label, wanted, action(step)) if counted.empty?

      scanner = variable(step['scanner'])
      check = call('assertMetrics', label, scanner, *counted.map { |name, value| text("#{name}=#{value}") })
      return [action(step), check] if step.op == 'close'

      ["#{scanner} = #{opening(step, true)}", *checks(step, label, wanted, "next(#{scanner})"), "#{scanner}.close()", check]
    end

    def checks(step, label, wanted, action)
      listed = wanted['exists'] || wanted['regions']
      return [call('assertEquals', label, string(spelled("[#{listed.join(', ')}]")), "#{action}.toString()")] if listed
      return conditional_checks(step, label, wanted, action) if step.op == 'check_and_mutate'
      return [action] unless %w[get scan next].include?(step.op) || returns_cells?(step, wanted)

      many = %w[scan next].include?(step.op) || (step.op == 'get' && step['rows'].size != 1)
      found = result_checks(label, wanted, many ? action : "found(#{action})")
      found.empty? ? [action] : found
    end

    def returns_cells?(step, wanted)
      %w[increment append mutate_row check_and_mutate].include?(step.op) && (wanted['count'] || step.answer['count'])
    end

    def conditional_checks(step, label, wanted, action)
      found = returns_cells?(step, wanted) ? result_checks(label, wanted, 'found(outcome.getResult())') : []
      found.unshift(call('assertEquals', label, (wanted['applied'] == true).to_s, 'outcome.isSuccess()')) unless wanted['applied'].nil?
      found.empty? ? [action] : ["outcome = #{action}", *found]
    end

    def result_checks(label, wanted, results)
      lines, count = wanted.values_at('results', 'count')
      lines ||= [] if wanted.key?('results') && wanted.key?('count') && !count
      return [call('assertEquals', label, count.to_s, "#{results}.size()")] if count && count != lines&.size
      return [] unless lines

      ["assertResults(#{label},#{BREAK}#{results}#{strings(lines).map { |line| ",\n#{line}" }.join})"]
    end

    def action(step)
      name = "name(#{text(step['table'])})" if step['table']
      table = "table(#{text(step['table'])})" if name
      region = "region(#{name}, #{bytes(step['row'] || '')})" if %w[move assign unassign flush].include?(step.op)
      case step.op
      when 'put', 'delete', 'increment', 'append' then "#{table}.#{step.op}(#{mutation(step.fields)})"
      when 'batch' then call('batch', table, *batch(step))
      when 'mutate_row' then "#{table}.mutateRow(#{row_mutations(step)})"
      when 'check_and_mutate' then "#{table}.checkAndMutate(#{conditional(step)})"
      when 'load' then load(step, table)
      when 'get', 'exists' then get(step, table)
      when 'scan' then call('scan', table, scan(step))
      when 'open' then "#{variable(step['scanner'])} = #{opening(step, counted?(step))}"
      when 'next' then next_results(step)
      when 'close' then "#{variable(step['scanner'])}.close()"
      when 'create' then call('admin.createTable', descriptor(step, name), *optional(step['splits']) { |rows| prefixes(rows) })
      when 'alter' then alter(step, name)
      when 'disable', 'enable' then "admin.#{step.op}Table(#{name})"
      when 'drop' then "admin.deleteTable(#{name})"
      when 'truncate' then "admin.truncateTable(#{name}, #{!!step['keep_splits']})"
      when 'flush' then flush(step, name, region)
      when 'compact', 'major_compact' then call('compact', name, (step.op != 'compact').to_s, *(bytes(step['row']) if step['row']))
      when 'split' then call('split', name, *(bytes(step['row']) if step['row']))
      when 'merge' then call('merge', name, bytes(step['row'] || ''), (step['count'] || 2).to_s)
      when 'reopen', 'regions' then "#{step.op}(#{name})"
      when 'move' then "move(#{region})"
      when 'assign', 'unassign' then "admin.#{step.op}(#{region}.getRegionName())"
      when 'clear_block_cache' then "admin.clearBlockCache(#{name})"
      when 'create_namespace' then "admin.createNamespace(NamespaceDescriptor.create(#{text(step['namespace'])}).build())"
      when 'drop_namespace' then "admin.deleteNamespace(#{text(step['namespace'])})"
      when 'snapshot' then call('admin.snapshot', snapshot(step), name, *('SnapshotType.SKIPFLUSH' if step['skip_flush']))
      when 'clone_snapshot' then call('admin.cloneSnapshot', snapshot(step), name)
      when 'restore_snapshot' then call('admin.restoreSnapshot', snapshot(step), 'false')
      when 'delete_snapshot' then call('admin.deleteSnapshot', snapshot(step))
      when 'expire_scanners' then 'LapsingClient.loseLeases()'
      when 'fault' then call('Fault.ARMED.add', fault(step, name))
      when 'clear_faults' then "Fault.ARMED.removeIf(fault -> fault.table.equals(#{name}))"
      end
    end

    def snapshot(step) = text(step['snapshot'])
    def optional(items) = items&.any? ? [yield(items.map { |item| bytes(item) })] : []

    def flush(step, name, region)
      return call('admin.flush', name, *optional(step['families']) { |families| list(families) }) unless step['row']

      unknown("a flush of several of a region's families") if (step['families'] || []).size > 1
      call('admin.flushRegion', "#{region}.getRegionName()", *optional(step['families'], &:first))
    end

    def fault(step, name)
      make('Fault', 'admin', name, text(step['kind'].downcase), number(step['call'] || 1), (!!step['always']).to_s)
    end

    def opening(step, counted)
      "table(#{text(step['table'])}).getScanner(#{chain(scan(step), ('.setScanMetricsEnabled(true)' if counted))})"
    end

    def next_results(step)
      return call('fetchOnce', variable(step['scanner']), number(step['n'] || 2_147_483_647)) if step['fetch_once']

      call('next', variable(step['scanner']), *(number(step['n']) if step['n']))
    end

    def counted?(opening)
      @closings ||= @steps.select { |step| step.op == 'close' && !step.left_out }.group_by { |step| step['scanner'] }
      closing = (@closings[opening['scanner']] || []).find { |step| step.line >= opening.line }
      closing && !metrics(closing).empty?
    end

    # A variable is used again once its scanner is closed.
    def variable(name)
      @variables ||= []
      at = @variables.index([name]) || @variables.index(nil) || @variables.size
      @variables[at] = [name]
      "scanner#{at + 1 if at > 0}"
    end

    def release(step)
      @variables&.map! { |held| held unless held == [step['scanner']] } if %w[close scan].include?(step.op)
    end

    def scan(step)
      bounds = [(call('.setStartStopRowForPrefixScan', bytes(step['prefix'])) if step['prefix'])]
      bounds << call('.withStartRow', bytes(step['start']), *('false' if step['start_inclusive'] == false)) if step['start']
      bounds << call('.withStopRow', bytes(step['stop']), *('true' if step['stop_inclusive'])) if step['stop']
      type = ".setReadType(Scan.ReadType.#{step['read_type'].upcase})" if step['read_type']
      chain('new Scan()', bounds, selection(step), type)
    end

    def get(step, table)
      rows = step['rows'].map { |row| spelled(row) }
      return "#{table}.get(#{chain(make('Get', bytes(rows[0])), selection(step))})" if step.op == 'get' && rows.size == 1

      call(step.op, table, chain('row -> new Get(row)', selection(step)), *strings(rows))
    end

    def selection(step)
      columns = (step['columns'] || []).map do |column|
        family, qualifier = family_and_qualifier(column)
        qualifier ? call('.addColumn', bytes(family), bytes(qualifier)) : call('.addFamily', bytes(family))
      end
      ranges = (step['family_time_ranges'] || {}).compact.map do |family, range|
        call('.setColumnFamilyTimeRange', bytes(Native.escape(family)), *range.map { |time| number(time) })
      end
      [columns, time_range(step), ranges, (".setFilter(#{filter_of(step)})" if step['filter']),
       (SETTERS.keys & step.fields.keys).map { |field| ".#{SETTERS[field]}(#{number(step[field])})" }]
    end

    def time_range(fields) = fields['time_range'] && call('.setTimeRange', *fields['time_range'].map { |time| number(time) })
    def column(name) = family_and_qualifier(name).map { |part| bytes(part || '') }

    def mutation(fields)
      op, row = fields['op'], bytes(fields['row'])
      parts = (fields['cells'] || []).map do |name, *rest|
        value = op == 'increment' ? number(rest.last) : bytes(rest.last)
        call('.addColumn', *column(name), *(number(rest.first) if op == 'put' && rest.first), value)
      end
      parts += (fields['marks'] || []).map do |name, time, type|
        adder = MARKS[(type || 'delete').downcase]
        time ||= 0x7FFF_FFFF_FFFF_FFFF if adder == 'addFamilyVersion'
        call(".#{adder}", *column(name).first(adder.start_with?('addFamily') ? 1 : 2), *(number(time) if time))
      end
      parts += (fields['sent'] || []).map do |name, time, value, type|
        type = "KeyValue.Type.#{TYPES.find { |each| each.casecmp?(type || 'Put') }}"
        ".add(#{make('KeyValue', row, *column(name), time ? number(time) : 'Long.MAX_VALUE', type, bytes(value))})"
      end
      chain(make(op.capitalize, row, *(number(fields['ts']) if fields['ts'] && parts.empty?)), parts, time_range(fields),
            (".setTTL(#{number(fields['ttl'])})" if fields['ttl']),
            (".setDurability(Durability.#{fields['durability'].upcase})" if fields['durability']))
    end

    def batch(step)
      mutations = step.mutations.map { |fields| mutation(fields) }
      return mutations if mutations.size <= LONG_LIST

      mutations.each { |one| @gather.call("gathered.add(#{one})") }
      ['takeGathered()']
    end

    def row_mutations(step) = "RowMutations.of(#{list(step.mutations.map { |fields| mutation(fields) })})"

    def conditional(step)
      test = step['if'].compact
      operator = constant('CompareOperator', OPERATORS[test['compare'] || '='])
      matches = test['filter'] ? [filter_of(test)] : [*column(test['column']), operator, test['value'] ? bytes(test['value']) : null]
      range = ".timeRange(#{call('TimeRange.between', *test['time_range'].map { |time| number(time) })})" if test['time_range']
      changes = step.mutations.size == 1 ? mutation(step.mutations[0]) : row_mutations(step)
      row = bytes(step['row'] || step.mutations.dig(0, 'row') || '')
      chain("CheckAndMutate.newBuilder(#{row})", call('.ifMatches', *matches), range, ".build(#{changes})")
    end

    def load(step, table)
      call('load', table, bytes(Native.escape(step['prefix'])), *[step['from'] || 0, step['rows'], step['value_bytes']].map(&:to_s),
           step['ts'] ? number(step['ts']) : 'HConstants.LATEST_TIMESTAMP', *strings(step['columns'].map { |name| spelled(name) }))
    end

    def alter(step, name)
      deleted = (step['delete_families'] || []).map { |family| bytes(family) }
      return call('admin.deleteColumnFamily', name, *deleted) if deleted.size == 1 && step['families'].empty? && !step['attributes']

      call('admin.modifyTable', descriptor(step, "admin.getDescriptor(#{name})", deleted.map { |family| ".removeColumnFamily(#{family})" }))
    end

    def descriptor(step, base, more = [])
      existing = (step.before&.fetch('families', nil) || []).map { |family| spelled(family['NAME']) }
      families = step['families'].map do |family|
        name = bytes(family['NAME'])
        old = existing.include?(spelled(family['NAME']))
        setters = family.reject { |key, _| key == 'NAME' }.map { |key, value| family_setter(key, value) }
        next ".setColumnFamily(ColumnFamilyDescriptorBuilder.of(#{name}))" if setters.empty? && !old

        builder = "ColumnFamilyDescriptorBuilder.newBuilder(#{old ? "#{base}.getColumnFamily(#{name})" : name})"
        ".#{old ? 'modify' : 'set'}ColumnFamily(#{chain(builder, setters, '.build()')})"
      end
      values = (step['attributes'] || {}).map { |key, value| set_value(key, value) }
      chain("TableDescriptorBuilder.newBuilder(#{base})", values, families, more, '.build()')
    end

    def family_setter(key, value)
      return ".#{FAMILY_SETTERS[key]}(#{value})" if FAMILY_SETTERS[key] && value.to_i.to_s == value && value.to_i.abs < 1 << 31
      return ".#{FAMILY_SETTERS[key]}(#{text(value)})" if value && %w[TTL BLOCKSIZE].include?(key)
      return call('.setConfiguration', text(key), value ? text(value) : null) if key.include?('.') && !key.start_with?('metadata.')

      set_value(key, value)
    end

    def set_value(key, value)
      call('.setValue', text(key.delete_prefix('metadata.')), value ? text(value) : null)
    end

    # Java's words.

    def call(name, *arguments)
      long = arguments.size > 5 || arguments.any? { |argument| argument.bytesize > 30 }
      "#{name}(#{arguments.join(long ? ",#{BREAK}" : ', ')})"
    end

    def chain(*parts) = parts.flatten.compact.join(BREAK)
    def make(type, *arguments) = call("new #{type}#{'<>' if type == 'Pair'}", *arguments)
    def constant(*path) = path.join('.')
    def list(items) = call('Arrays.asList', *items)
    def prefixes(items) = "new byte[][] { #{items.join(",#{BREAK}")} }"
    def mask(flags) = "new byte[] { #{flags.join(', ')} }"
    def chance(digits) = "#{digits}f"
    def null = 'null'
    def long(value) = "#{Integer(value)}L"
    def number(value) = value.is_a?(Integer) && ![0, -1].include?(value >> 31) ? long(value) : value.to_s
    def bytes(escaped) = "bytes(#{string(spelled(escaped))})"
    def parsed(language) = "new ParseFilter().parseFilterString(#{bytes(language)})"
    def with_flags(filter, *flags) = call('withFlags', filter, *flags.map(&:to_s))

    def text(value)
      escaped = Native.escape(value)
      escaped == value ? string(value) : "Bytes.toString(#{bytes(escaped)})"
    end

    def string(ascii)
      return call('String.join', '""', *slices(ascii, LONG_STRING).map { |part| string(part) }) if ascii.bytesize > LONG_STRING

      "\"#{replace_all(replace_all(replace_all(ascii, '\\', '\\\\'), '"', '\"'), "\n", '\n')}\""
    end

    # The last arguments of a call.
    def strings(lines) = lines.size > LONG_LIST ? ["#{string(lines.join("\n"))}.split(\"\\n\", -1)"] : lines.map { |line| string(line) }
  end
end
