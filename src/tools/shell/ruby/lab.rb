module Shell
  # The commands that HBase lacks.
  module Commands
    ROWS_PER_LOAD_STEP = 10_000

    command :scanlab, :counters, <<~'TEXT'
      Prints the counters of the server or of one table, by the kind of traffic. Those at zero are left out.

        counters
        counters 't', RESET => true
    TEXT
    def counters(table = nil, hash = {})
      return counters(nil, table) if table.is_a?(Hash)

      fields = lab_fields(hash) { |options| { table: table && Check.table(table), reset: options.boolean(RESET) } }
      traffic = Steps.run(:counters, fields)['counters']
      rows = traffic['all'].keys.map { |name| [name] + traffic.values.map { |counts| counts[name] || 0 } }
      Output.grid ['COUNTER'] + traffic.keys.map(&:upcase), rows
      nil
    end

    command :scanlab, :cache, "Prints the block cache's size, and each table's blocks, hits and misses.\n"
    def cache
      contents = Steps.run(:describe_cache)
      rows = contents['tables'].map do |table, blocks|
        counts = step(:counters, table)['counters']['all']
        [table, blocks] + %w[hits misses blocks_lost].map { |name| counts[name] || 0 }
      end
      Output.grid %w[TABLE BLOCKS HITS MISSES BLOCKS_LOST], rows
      Output.line "#{contents['blocks']} block(s) in a cache of #{Units.show_bytes(contents['capacity'])}"
      nil
    end

    command :scanlab, :files, "Lists a table's store files.\n\n  files 't'\n"
    def files(table)
      keys = %w[region family cells sequence_id index_levels]
      rows = step(:files, table)['files'].map { |file| file.values_at(*keys) }
      Output.grid keys.map(&:upcase), rows
      Output.line "#{rows.size} file(s)"
      nil
    end

    command :scanlab, :load, <<~'TEXT'
      Writes ROWS generated rows. A key is PREFIX ('row') and eight digits that count up from FROM (0). Each of the
      COLUMNS (the qualifier q of every family) gets a value of VALUE_BYTES (100), stamped now or at TIMESTAMP.

        load 't', ROWS => 100000, COLUMNS => ['f:a', 'f:b'], VALUE_BYTES => 20
    TEXT
    def load(table, hash)
      fields = lab_fields(hash.is_a?(Integer) ? { ROWS => hash } : hash) { |options| load_fields(table, options) }
      rows, first = fields.values_at(:rows, :from)
      0.step(rows - 1, ROWS_PER_LOAD_STEP) do |done|
        Interrupt.check
        step(:load, table, fields.merge(from: first + done, rows: [rows - done, ROWS_PER_LOAD_STEP].min))
      end
      Output.remark "Loaded #{rows} rows"
      nil
    end

    command :scanlab, :bulk_load, "Copies HFiles or a job's output into a table.\n\n  bulk_load 't', 'a.hfile', 'output'\n"
    def bulk_load(table, path, *more_paths)
      silent_step(:bulk_load, table, files: [path, more_paths].flatten)
    end

    command :scanlab, :clock, <<~'TEXT'
      Moves the clock that stamps and expires cells, and returns its time in milliseconds. SET also stops it.

        clock SET => 1700000000000
        clock ADVANCE => 60000
        clock RUNNING => true
    TEXT
    def clock(hash = {})
      change = lab_fields(hash) { |options| [options.integer(SET), options.integer(ADVANCE), options.boolean(RUNNING)] }
      Steps.run(:clock, %i[set advance running].zip(change).to_h) unless change.compact.empty?
      Steps.run(:clock)['now'].tap { |now| Output.remark CellFormat.time(now) }
    end

    command :scanlab, :fault, <<~'TEXT'
      Disturbs a table's next scan call, or the CALLth from now, and with ALWAYS every later one. The kinds are
      reply_lost, lease_lapsed, region_moved, region_split, server_busy, slow_scan (with MS_PER_CELL), read_error and
      damaged_block. The kind 'none' disarms them all.

        fault 't', 'region_moved', CALL => 2
    TEXT
    def fault(table, kind, hash = {})
      fields = lab_fields(hash) do |options|
        { kind: kind.to_s, call: options.integer(CALL), always: options.boolean(ALWAYS),
          ms_per_cell: options.integer(MS_PER_CELL) }
      end
      kind.to_s == 'none' ? silent_step(:clear_faults, table) : silent_step(:fault, table, fields)
    end

    private

    def lab_fields(hash)
      options = Options.new(hash)
      yield(options).tap { options.refuse_the_rest }
    end

    def load_fields(table, options)
      columns = take_columns(options).map(&:to_s)
      columns = step(:describe, table)['families'].map { |family| "#{family[NAME]}:q" } if columns.empty?
      { rows: options.positive(ROWS) || raise(ArgumentError, 'ROWS must be at least 1'), columns: columns,
        prefix: options.take(PREFIX) || 'row', from: options.integer(FROM) || 0,
        value_bytes: options.integer(VALUE_BYTES) || 100, ts: options.integer(TIMESTAMP) }
    end
  end
end
