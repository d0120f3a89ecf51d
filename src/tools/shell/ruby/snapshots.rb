module Shell
  module Commands
    command :snapshots, :snapshot, <<~'TEXT'
      Takes a snapshot of a table, after a flush unless SKIP_FLUSH is true. It copies no data. TTL is in seconds.

        snapshot 't', 'monday'
        snapshot 'ns:t', 'monday', {SKIP_FLUSH => true, TTL => 86400}
    TEXT
    def snapshot(table, name, *hashes)
      options = Options.new(hashes.inject(:merge) || {})
      fields = { table: Check.table(table), skip_flush: options.take(SKIP_FLUSH) == true || nil,
                 ttl: options.take(TTL), max_file_size: options.take(MAX_FILESIZE) }
      options.warn_of_the_rest
      snapshot_step(:snapshot, name, fields)
    end

    command :snapshots, :clone_snapshot, "Makes a new table from a snapshot.\n\n  clone_snapshot 'monday', 'copy'\n"
    def clone_snapshot(name, table, hash = {})
      options = Options.new(hash)
      [RESTORE_ACL, CLONE_SFT].each { |key| options.take(key) }
      options.warn_of_the_rest
      snapshot_step(:clone_snapshot, name, table: Check.table(table))
    end

    command :snapshots, :restore_snapshot, <<~'TEXT'
      Puts a snapshot's table back as it was. The table must be disabled, or dropped.

        restore_snapshot 'monday'
    TEXT
    def restore_snapshot(name, hash = {})
      Options.new(hash).tap { |options| options.take(RESTORE_ACL) }.warn_of_the_rest
      snapshot_step(:restore_snapshot, name)
    end

    command :snapshots, :open_snapshot, <<~'TEXT'
      Lists a snapshot that HBase has exported to a local folder, so that it can be cloned. The folder is only read.
      WITHOUT leaves attributes out of its schema. HBase has no such command.

        open_snapshot 'monday', '/data/export'
        open_snapshot 'monday', '/data/export', WITHOUT => ['coprocessor$1']
    TEXT
    def open_snapshot(name, folder, hash = {})
      options = Options.new(hash)
      without = [options.take(WITHOUT)].flatten.compact
      options.refuse_the_rest
      snapshot_step(:open_snapshot, name, folder: folder, without: without)
    end

    command :snapshots, :list_snapshots, "Lists and returns the snapshots, or those that a Java pattern matches.\n"
    def list_snapshots(pattern = '.*')
      listed = snapshots_matching(nil, pattern)
      Output.header 'SNAPSHOT', 'TABLE + CREATION TIME + TTL(Sec)'
      listed.each do |entry|
        life = "#{entry['ttl'] || 'FOREVER'}#{' (Expired) ' if entry['expired']}"
        Output.row entry['snapshot'], "#{snapshot_origin(entry)} #{life}"
      end
      Output.footer listed.size
      listed.map { |entry| entry['snapshot'] }
    end

    command :snapshots, :list_table_snapshots, <<~'TEXT'
      Lists and returns the snapshots of the tables that a Java pattern matches, perhaps with a pattern for their names.

        list_table_snapshots 'ns:.*', 'mon.*'
    TEXT
    def list_table_snapshots(tables, pattern = '.*')
      names = show_snapshots(snapshots_matching(tables, pattern))
      Output.footer names.size
      names
    end

    command :snapshots, :delete_snapshot, "Deletes a snapshot.\n\n  delete_snapshot 'monday'\n"
    def delete_snapshot(name)
      snapshot_step(:delete_snapshot, name)
    end

    command :snapshots, :delete_all_snapshot, <<~'TEXT'
      Deletes the snapshots that a Java pattern matches. It asks first, and reads the answer from standard input.

        delete_all_snapshot 'mon.*'
    TEXT
    def delete_all_snapshot(pattern)
      names = snapshots_to_delete(snapshots_matching(nil, pattern), "the regex #{pattern}")
      names.each { |name| delete_snapshot(name) }
      Output.line "#{names.size} snapshots successfully deleted." unless names.empty?
      nil
    end

    command :snapshots, :delete_table_snapshots, <<~'TEXT'
      Deletes what list_table_snapshots lists. It asks first, and reads the answer from standard input.

        delete_table_snapshots 'ns:.*', 'mon.*'
    TEXT
    def delete_table_snapshots(tables, pattern = '.*')
      wanted = "the table name regular expression #{tables} and the snapshot name regular expression #{pattern}"
      snapshots_to_delete(snapshots_matching(tables, pattern), wanted).each do |name|
        delete_snapshot(name)
        Output.line "Successfully deleted snapshot: #{name}\n"
      end
      nil
    end

    private

    def snapshot_step(op, name, fields = {})
      Steps.on(:snapshot, op, name, fields)
      nil
    end

    # As in HBase, a pattern for tables finds only those that still exist.
    def snapshots_matching(tables, pattern)
      names = tables && tables_matching(tables)
      Steps.run(:snapshots)['snapshots'].select do |entry|
        matches?(pattern, entry['snapshot']) && (names.nil? || names.include?(entry['table']))
      end
    end

    def snapshot_origin(entry)
      "#{entry['table']} (#{Time.at(entry['created'].div(1000)).strftime('%Y-%m-%d %H:%M:%S %z')})"
    end

    def show_snapshots(listed)
      Output.header 'SNAPSHOT', 'TABLE + CREATION TIME'
      listed.each { |entry| Output.row entry['snapshot'], snapshot_origin(entry) }
      listed.map { |entry| entry['snapshot'] }
    end

    def snapshots_to_delete(listed, wanted)
      names = show_snapshots(listed)
      Output.line "No snapshots matched #{wanted}" if names.empty?
      names.empty? || agreed?("\nDelete the above #{names.size} snapshots (y/n)?") ? names : []
    end
  end
end
