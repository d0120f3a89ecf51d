# The commands on region servers, and on which of them has which region.
module Shell
  module Commands
    SYSTEM_REGIONS = 2 # hbase:meta and hbase:namespace, which HBase counts in a server's load

    command :general, :status, "Prints the servers' load: 'summary', 'simple' or 'detailed'.\n\n  status 'simple'\n"
    def status(level = 'summary', _side = nil)
      idle = { 'replication' => 'has no replication', 'tasks' => 'runs nothing in the background' }[level]
      return Output.line "status '#{level}' has no meaning here: scanlab #{idle}." if idle
      raise UnsupportedError, "status #{level.inspect}" unless %w[summary simple detailed].include?(level)

      live = live_servers
      dead = dead_servers
      average = live.empty? ? 0 : live.sum { |server| load_of(server) }.to_f / live.size
      Output.line format('1 active master, 0 backup masters, %d servers, %d dead, %.4f average load',
                         live.size, dead.size, average)
      return if level == 'summary'

      Output.line "#{live.size} live servers"
      regions = level == 'detailed' ? table_names.flat_map { |table| regions_of(table) } : []
      live.each do |server|
        Output.line "    #{server['name']}\n        numberOfOnlineRegions=#{load_of(server)}"
        regions.each { |region| Output.line "        \"#{region['name']}\"" if region['server'] == server['server'] }
      end
      Output.line "#{dead.size} dead servers"
      dead.each { |server| Output.line "    #{server['name']}" }
      nil
    end

    command :ddl, :locate_region, "Prints the server and the region that have a row.\n\n  locate_region 't', 'r'\n"
    def locate_region(table, row)
      region = step(:locate, table, row: Check.bytes(row, 'the row'))['regions'].first
      raise "The region #{region['name']} is not open." unless region['server']

      address = all_servers[region['server']]['name'].split(',').first(2).join(':')
      Output.header 'HOST', 'REGION'
      Output.row address, region_info(region)
      Output.footer 1
    end

    command :tools, :move, <<~'TEXT'
      Flushes a region, and opens it on another server. A server is given by its name, or by its number.

        move 'ENCODED_REGIONNAME'
        move 'ENCODED_REGIONNAME', '127.0.0.1,16021,1700000000000'
    TEXT
    def move(region, server = nil)
      place(:move, region, server: server && server_number(server))
    end

    command :tools, :assign, "Opens a region that was unassigned.\n\n  assign 'REGIONNAME'\n"
    def assign(region)
      place(:assign, region)
    end

    command :tools, :unassign, "Flushes and closes a region, until it is assigned.\n\n  unassign 'REGIONNAME'\n"
    def unassign(region, _force = nil)
      place(:unassign, region)
    end

    command :tools, :balancer, "Evens out the servers' regions. With 'dry_run' it only counts.\n\n  balancer\n"
    def balancer(*options)
      unknown = options - %w[force dry_run ignore_rit]
      raise ArgumentError, "Unknown argument #{unknown.first.inspect}" unless unknown.empty?

      dry_run = options.include?('dry_run')
      answer = Steps.run(:balance, dry_run: dry_run)
      Output.line answer['ran'] ? 'Balancer ran' : 'Balancer did not run. See logs for details.'
      moves = answer['moves']
      Output.line "Moves calculated: #{moves}, moves executed: #{dry_run ? 0 : moves}" if answer['ran']
      answer['ran']
    end

    command :tools, :list_liveservers, "Lists the region servers that are running.\n"
    def list_liveservers
      print_servers(live_servers)
    end

    command :tools, :list_deadservers, "Lists the region servers that have stopped or crashed.\n"
    def list_deadservers
      print_servers(dead_servers)
    end

    command :tools, :clear_deadservers, "Clears the servers that it names, or all, from the list of the dead.\n"
    def clear_deadservers(*servers)
      numbers = servers.empty? ? dead_servers.map { |each| each['server'] } : servers.map { |each| server_number(each) }
      numbers.each { |number| Steps.run(:clear_dead_server, server: number) }
      Output.line 'true'
      []
    end

    command :tools, :stop_regionserver, <<~'TEXT'
      Stops a region server. Its regions go to the others.

        stop_regionserver '127.0.0.1:16021'
    TEXT
    def stop_regionserver(server)
      on_server(:stop_server, server)
    end

    command :scanlab, :crash_regionserver, "Ends a region server at once. No cell is lost.\n\n  crash_regionserver 1\n"
    def crash_regionserver(server)
      on_server(:stop_server, server, crash: true)
    end

    command :scanlab, :start_regionserver, <<~'TEXT'
      Starts a stopped region server again, or without an argument a new one.

        start_regionserver 1
    TEXT
    def start_regionserver(server = nil)
      started = Steps.run(:start_server, server: server && server_number(server))
      Output.line all_servers[started['server']]['name']
    end

    command :tools, :decommission_regionservers, <<~'TEXT'
      Gives these servers no more regions. With true, it also moves away those that they have.

        decommission_regionservers ['127.0.0.1,16021'], true
    TEXT
    def decommission_regionservers(servers, offload = false)
      servers = [servers].flatten
      servers.each { |server| on_server(:decommission, server) }
      servers.each { |server| on_server(:decommission, server, offload: true) } if offload.to_s == 'true'
      nil
    end

    command :tools, :recommission_regionserver, "Lets a server have regions again, and moves there any that it names.\n"
    def recommission_regionserver(server, regions = [])
      on_server(:recommission, server)
      regions.each { |region| move(region, server) }
      nil
    end

    command :tools, :list_decommissioned_regionservers, "Lists the servers that get no regions.\n"
    def list_decommissioned_regionservers
      print_servers(all_servers.select { |server| server['decommissioned'] }, 'DECOMMISSIONED REGION SERVERS')
    end

    private

    def all_servers
      Steps.run(:servers)['servers']
    end

    def live_servers
      all_servers.select { |server| server['state'] == 'running' }
    end

    def dead_servers
      all_servers.reject { |server| server['state'] == 'running' || server['cleared'] }
    end

    def load_of(server)
      server['regions'] + (server['meta'] ? SYSTEM_REGIONS : 0)
    end

    def print_servers(servers, heading = 'SERVERNAME')
      servers.map { |server| server['name'] }.tap { |names| Output.names heading, names }
    end

    # All servers are on one host, so the port in "host,port,start code" or "host:port" tells them apart.
    def server_number(server)
      return server if server.is_a?(Integer)

      port = server.to_s.tr(':', ',').split(',')[1]
      found = all_servers.find { |each| each['port'].to_s == port }
      found ? found['server'] : raise(ArgumentError, "Unknown region server #{server}!")
    end

    def on_server(op, server, fields = {})
      Steps.run(op, { server: server_number(server) }.merge(fields))
      nil
    end

    def place(op, name, fields = {})
      table, region = existing_region(name)
      silent_step(op, table, { row: region['start'] }.merge(fields))
    end
  end
end
