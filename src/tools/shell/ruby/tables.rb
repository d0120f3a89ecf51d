module Shell
  module Commands
    command :ddl, :create, <<~'TEXT'
      Creates a table, and returns a reference to it. A string, or a hash with a NAME, is a column family; any other
      hash is for the table, so a family's hash needs its braces if table options follow.
        Family   VERSIONS, MIN_VERSIONS, TTL, KEEP_DELETED_CELLS, BLOCKSIZE, BLOCKCACHE, IN_MEMORY, BLOOMFILTER,
                 COMPRESSION, DATA_BLOCK_ENCODING, CACHE_DATA_ON_WRITE, PREFETCH_BLOCKS_ON_OPEN, CONFIGURATION...
        Table    SPLITS, SPLITS_FILE, NUMREGIONS with SPLITALGO, MEMSTORE_FLUSHSIZE, READONLY, METADATA...

        create 't', 'f', 'g'
        create 'ns:t', {NAME => 'f', VERSIONS => 3}, SPLITS => ['g', 'p']
    TEXT
    def create(table, *specs)
      Check.table(table)
      change = SchemaChange.new
      specs.flatten.compact.each { |spec| change.add(spec) }
      raise ArgumentError, 'Table must have at least one column family' unless change.any_family?

      step(:create, table, change.fields)
      Output.remark "Created table #{table}"
      Hbase::Table.new(table)
    end

    command :ddl, :alter, <<~'TEXT'
      Adds, changes or deletes column families, or changes the table's own options. It takes the keys of create.

        alter 't', NAME => 'f', VERSIONS => 5
        alter 't', 'delete' => 'g'
        alter 't', METHOD => 'table_att_unset', NAME => 'MAX_FILESIZE'
    TEXT
    def alter(table, *specs)
      change = SchemaChange.new(description_of(table) || raise(ArgumentError, "Can't find a table: #{table}"))
      raise ArgumentError, 'There should be at least one argument but the table name' if specs.empty?

      specs.flatten.compact.each { |spec| change.add(spec) }
      step(:alter, table, change.fields)
      regions = step(:regions, table)['regions'].size
      Output.line "Updating all regions with the new schema...\n#{regions}/#{regions} regions updated.\nDone."
      nil
    end

    command :ddl, :describe, "Prints a table's families and their options.\n\n  describe 't'\n"
    def describe(table)
      description = existing(table)
      Output.line "Table #{table} is #{description['enabled'] ? 'ENABLED' : 'DISABLED'}"
      Output.line Description.table(table.delete_prefix('default:'), description['attributes'])
      Output.line 'COLUMN FAMILIES DESCRIPTION'
      description['families'].each { |family| Output.line "#{Description.family(family)}\n" }
      Output.footer description['families'].size
      Output.line 'Quota is disabled'
      nil
    end

    command :ddl, :desc, HELP[:describe]
    alias desc describe

    command :ddl, :list, "Lists and returns the tables, or those that a Java pattern matches.\n\n  list 'ns:.*'\n"
    def list(pattern = '.*')
      names = table_names.select do |name|
        matches?(pattern, name) || (!name.include?(':') && matches?(pattern, "default:#{name}"))
      end
      Output.names 'TABLE', names
      names
    end

    command :ddl, :exists, "Says whether a table exists.\n\n  exists 't'\n"
    def exists(table)
      found = !description_of(table).nil?
      Output.line "Table #{table} #{found ? 'does exist' : 'does not exist'}"
      found
    end

    command :ddl, :is_enabled, "Says whether a table is enabled.\n\n  is_enabled 't'\n"
    def is_enabled(table)
      step(:describe, table)['enabled'].tap { |answer| Output.line answer }
    end

    command :ddl, :is_disabled, "Says whether a table is disabled.\n\n  is_disabled 't'\n"
    def is_disabled(table)
      (!step(:describe, table)['enabled']).tap { |answer| Output.line answer }
    end

    command :ddl, :enable, "Opens a disabled table to reads and writes.\n\n  enable 't'\n"
    def enable(table)
      silent_step(:enable, table) unless existing(table)['enabled']
    end

    command :ddl, :disable, "Flushes a table and closes it to reads and writes.\n\n  disable 't'\n"
    def disable(table)
      silent_step(:disable, table) if existing(table)['enabled']
    end

    command :ddl, :drop, "Removes a table, which must be disabled.\n\n  drop 't'\n"
    def drop(table)
      raise ArgumentError, "Table #{table} is enabled. Disable it first." if existing(table)['enabled']

      silent_step(:drop, table)
    end

    command :ddl, :get_table, <<~'TEXT'
      Returns a reference to a table. Its methods are put, get, scan, count, delete, deleteall, incr, append,
      get_counter, enable, disable, flush, drop and describe, each without the table's name.

        t = get_table 't'
        t.scan LIMIT => 3
    TEXT
    def get_table(table)
      Hbase::Table.new(Check.table(table))
    end

    command :dml, :truncate, "Empties a table, and leaves it with one region.\n\n  truncate 't'\n"
    def truncate(table)
      empty_table(table, false)
    end

    command :dml, :truncate_preserve, "Empties a table, and keeps its regions.\n\n  truncate_preserve 't'\n"
    def truncate_preserve(table)
      empty_table(table, true)
    end

    private

    def table_names
      Steps.run(:tables)['tables']
    end

    def matches?(pattern, name)
      Native.found?("\\A(?:#{pattern})\\z", name)
    end

    def description_of(table)
      step(:describe, table)
    rescue ServerError => e
      raise e unless e.kind == 'TableNotFoundException'
    end

    def existing(table)
      description_of(table) || raise(ArgumentError, "Table #{table} does not exist.")
    end

    def empty_table(table, keep_splits)
      Output.line "Truncating '#{table}' table (it may take a while):"
      if step(:describe, table)['enabled']
        Output.line 'Disabling table...'
        step(:disable, table)
      end
      Output.line 'Truncating table...'
      silent_step(:truncate, table, keep_splits: keep_splits)
    end
  end
end
