module Shell
  module Commands
    REGION_COLUMNS = { SERVER_NAME => 12, 'REGION_NAME' => 12, 'START_KEY' => 10, 'END_KEY' => 10, 'SIZE' => 5, 'REQ' => 5,
                       'LOCALITY' => 10 }.freeze # with their least widths

    command :tools, :flush, <<~'TEXT'
      Writes the memstores of a table, a region or a server to store files, for all families or for one.

        flush 't'
        flush 't', 'f'
    TEXT
    def flush(name, family = nil)
      return maintain_server(:flush, name) if Native.found?('\A[^,]+,\d+,\d+\z', Check.table(name))

      maintain(:flush, name, family)
    end

    command :tools, :compact, <<~'TEXT'
      Merges the files that HBase would choose, in a table or a region, for all families or for one.

        compact 't'
        compact 't', 'f'
    TEXT
    def compact(name, family = nil, type = 'NORMAL')
      compact_files(:compact, name, family, type)
    end

    command :tools, :major_compact, <<~'TEXT'
      Merges all the store files of a table or a region, and drops what is deleted or expired.

        major_compact 't'
        major_compact 't', 'f'
    TEXT
    def major_compact(name, family = nil, type = 'NORMAL')
      compact_files(:major_compact, name, family, type)
    end

    command :tools, :split, "Splits a table or a region at a row, or else at its middle.\n\n  split 't', 'm'\n"
    def split(name, row = nil)
      table, region = table_and_region(name)
      row = Check.bytes(row, 'the split point')
      return silent_step(:on_region, table, row: region['start'], action: 'split') if region && !row
      raise ArgumentError, "#{row} is not inside the region" if region && !holds?(region, row)

      silent_step(:split, table, row: row)
    end

    command :tools, :merge_region, <<~'TEXT'
      Merges two or more adjacent regions, named in full or encoded. With a last argument of true, their order is free.

        merge_region 'ENCODED_NAME', 'ENCODED_NAME'
        merge_region ['ENCODED_NAME', 'ENCODED_NAME', 'ENCODED_NAME'], true
    TEXT
    def merge_region(*arguments)
      force = [true, false].include?(arguments.last) && arguments.pop
      table, regions = regions_named(arguments.flatten)
      starts = regions_of(table).map { |region| region['start'] }
      places = regions.map { |region| starts.index(region['start']) }
      check_adjacent(places, force)
      silent_step(:merge, table, row: starts[places.min], count: places.size, run_janitor: false)
    end

    command :tools, :catalogjanitor_run, <<~'TEXT'
      Takes the regions that were split or merged out of hbase:meta, once their children have been compacted.

        catalogjanitor_run
    TEXT
    def catalogjanitor_run
      Steps.run(:run_janitor)['count']
    end

    command :tools, :clear_block_cache, "Removes a table's blocks from the block cache.\n\n  clear_block_cache 't'\n"
    def clear_block_cache(table)
      blocks = step(:clear_block_cache, table)['count']
      capacity = Steps.run(:describe_cache)['capacity']
      Output.line "CacheEvictionStats{evictedBlocks=#{blocks}, maxCacheSize=#{capacity}, " \
                  'failedRegionsSize=0, failedRegions=[]}'
      nil
    end

    command :ddl, :list_regions, <<~'TEXT'
      Lists a table's regions: all, or those of one server; with all columns, or those named. SIZE is in megabytes.

        list_regions 't'
        list_regions 't', {SERVER_NAME => '127.0.0.1,16020', LOCALITY_THRESHOLD => 0.8}, ['START_KEY', 'SIZE']
    TEXT
    def list_regions(table, choice = {}, columns = REGION_COLUMNS.keys)
      raise "Table #{table} must be enabled." unless step(:describe, table)['enabled']

      options = Options.new(choice.is_a?(Hash) ? choice : { SERVER_NAME => choice })
      server, most_local = options.take(SERVER_NAME).to_s, options.take(LOCALITY_THRESHOLD) || 1.0
      options.warn_of_the_rest
      columns = columns.map(&:upcase)
      (columns - REGION_COLUMNS.keys).each do |name|
        raise "#{name} is not a valid column. Possible values are #{REGION_COLUMNS.keys.join(', ')}."
      end
      rows = region_rows(table).select { |row| row[SERVER_NAME].start_with?(server) && row['LOCALITY'] <= most_local }
      Output.grid columns, rows.map { |row| row.values_at(*columns) }, REGION_COLUMNS.values_at(*columns)
      Output.line " #{rows.size} rows"
    end

    command :dml, :get_splits, "Prints and returns the rows at which a table is split.\n\n  get_splits 't'\n"
    def get_splits(table)
      splits = splits_of(table)
      Output.line "Total number of splits = #{splits.size + 1}"
      splits.each { |row| Output.line row }
    end

    command :tools, :regioninfo, "Prints a region's names and keys.\n\n  regioninfo 'ENCODED_NAME'\n"
    def regioninfo(name)
      Output.line region_info(existing_region(name).last)
    end

    command :tools, :truncate_region, "Empties a region.\n\n  truncate_region 'ENCODED_NAME'\n"
    def truncate_region(name)
      place(:truncate_region, name)
    end

    command :tools, :compaction_state, "Says NONE, because a compaction has ended when its command returns.\n"
    def compaction_state(table)
      step(:describe, table)
      'NONE'
    end

    command :tools, :compact_rs, "Compacts a server's regions; with true, all their files.\n\n  compact_rs 0, true\n"
    def compact_rs(server, major = false)
      maintain_server(major ? :major_compact : :compact, server)
    end

    private

    def regions_of(table)
      step(:locate, table)['regions']
    end

    def splits_of(table)
      regions_of(table).drop(1).map { |region| region['start'] }
    end

    def region_info(region)
      "{ENCODED => #{region['encoded_name']}, NAME => '#{region['name']}', " \
        "STARTKEY => '#{region['start']}', ENDKEY => '#{region['end']}'}"
    end

    def region_rows(table)
      regions = regions_of(table)
      requests = regions.size == 1 ? requests_to(table) : '-'
      servers = all_servers
      regions.zip(step(:describe_regions, table)['regions']).map do |region, described|
        bytes = described['file_bytes']
        REGION_COLUMNS.keys.zip([region['server'] ? servers[region['server']]['name'] : '', region['name'],
                                 region['start'], region['end'], bytes >> 20, requests, bytes > 0 ? 1.0 : 0.0]).to_h
      end
    end

    def requests_to(table)
      counters = step(:counters, table)['counters']['all']
      counters['read_requests'].to_i + counters['write_requests'].to_i
    end

    def holds?(region, row)
      start, row, finish = [region['start'], row, region['end']].map { |key| Native.unescape(key) }
      start <= row && (finish.empty? || row < finish)
    end

    # The region is nil unless `name` is a region's, in full or encoded.
    def table_and_region(name)
      return [name, nil] unless Check.table(name).include?(',') || name.size == 32

      table_names.each do |table|
        region = regions_of(table).find do |each|
          name == each['encoded_name'] || Native.unescape(name) == Native.unescape(each['name'])
        end
        return [table, region] if region
      end
      name.include?(',') ? raise(ArgumentError, "Unknown region #{name}!") : [name, nil]
    end

    def existing_region(name)
      table_and_region(name).tap { |_, region| raise ArgumentError, "Unknown region #{name}!" unless region }
    end

    def regions_named(names)
      raise ArgumentError, 'Must pass at least 2 regions to merge' if names.size < 2

      found = names.map { |name| existing_region(name) }
      raise ArgumentError, "Can't merge regions from different tables" if found.map(&:first).uniq.size > 1

      [found.first.first, found.map(&:last)]
    end

    def check_adjacent(places, force)
      raise ArgumentError, 'Duplicate regions specified' if places.uniq.size < places.size
      unless force || (1...places.size).all? { |at| (places[at] - places[at - 1]).abs == 1 }
        raise ArgumentError, 'Unable to merge non-adjacent regions when force is false'
      end
      raise UnsupportedError, 'a merge that leaves regions overlapping' if places.max - places.min >= places.size
    end

    def maintain(action, name, family)
      table, region = table_and_region(name)
      families = family && [existing_family(table, Check.bytes(family, 'the family'))]
      return silent_step(action, table, families: families) unless region

      silent_step(:on_region, table, row: region['start'], action: action.to_s, families: families)
    end

    def maintain_server(action, server)
      number = server_number(server)
      table_names.each do |table|
        regions_of(table).select { |region| region['server'] == number }.each do |region|
          step(:on_region, table, row: region['start'], action: action.to_s)
        end
      end
      nil
    end

    def compact_files(action, name, family, type)
      return Output.line "A compaction of type 'MOB' has no meaning here: scanlab keeps no MOB files." if type == 'MOB'
      raise ArgumentError, 'only NORMAL or MOB accepted for type!' unless type == 'NORMAL'

      maintain(action, name, family)
    end

    def existing_family(table, family)
      return family if step(:describe, table)['families'].any? { |each| each[NAME] == family }

      raise ArgumentError, "Column family #{family} does not exist in table #{table}"
    end
  end
end
