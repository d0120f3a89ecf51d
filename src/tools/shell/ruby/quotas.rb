# Throttling quotas. There are none on space.
module Shell
  %w[
    TYPE THROTTLE SPACE THROTTLE_TYPE REQUEST READ WRITE SCOPE CLUSTER MACHINE USER TABLE NAMESPACE REGIONSERVER NONE
    GLOBAL_BYPASS POLICY NO_INSERTS NO_WRITES NO_WRITES_COMPACTIONS DISABLE
  ].each { |name| Object.const_set(name, name.freeze) unless Object.const_defined?(name) }

  # A quota as the shell writes it, and as a step does.
  module Quotas
    OWNERS = { USER => 'user', TABLE => 'table', NAMESPACE => 'namespace', REGIONSERVER => 'region_server' }.freeze
    SIZE_LETTERS = 'BKMGTP'.freeze
    AMOUNTS = { 'REQ' => 'NUMBER', 'CU' => 'CAPACITY_UNIT' }.freeze

    class << self
      def take_owner(options)
        given = OWNERS.keys.select { |name| options.key?(name) }
        raise 'One of USER, TABLE, NAMESPACE or REGIONSERVER must be specified' if given.empty?

        owner = given.first(given.first == USER && given[1] != REGIONSERVER ? 2 : 1)
        owner.each_with_object({}) do |name, fields|
          value = options.take(name).to_s
          fields[OWNERS[name]] = name == REGIONSERVER ? 'all' : Native.escape(value)
        end
      end

      # From '10req/sec', '5M/min' or '100CU/hour'.
      def throttle(limit, kind, scope)
        found = %r{\A(\d+)(REQ|CU|[BKMGTP])/(SEC|MIN|HOUR|DAY)\z}.match(limit.to_s.upcase)
        raise ArgumentError, "Invalid throttle limit syntax: write '10req/sec', '10M/min' or '10CU/hour'" unless found
        raise ArgumentError, 'Invalid throttle limit, must be greater than 0' if found[1].to_i == 0

        amount = AMOUNTS[found[2]]
        { type: "#{kind}_#{amount || 'SIZE'}", per: found[3].downcase, scope: scope,
          limit: found[1].to_i * (amount ? 1 : 1024**SIZE_LETTERS.index(found[2])) }
      end

      # Each name is a regular expression. A table or a namespace without a user leaves out the users' quotas.
      def matching(quotas, wanted)
        user, table, space = [USER, TABLE, NAMESPACE].map { |name| wanted[name] && /\A(?:#{wanted[name]})\z/ }
        quotas.select do |quota|
          narrower = [[table, quota['table']], [space, quota['namespace']]].select(&:first)
          next true unless user || !narrower.empty?
          next false unless user ? user.match?(quota['user']) : !quota['user']

          narrower.empty? || narrower.first(user ? 2 : 1).any? { |pattern, name| pattern.match?(name) }
        end
      end

      def owner(quota)
        OWNERS.select { |_, field| quota[field] }.map { |name, field| "#{name} => #{quota[field]}" }.join(', ')
      end

      def terms(quota)
        return 'GLOBAL_BYPASS => true' if quota['bypass']

        "TYPE => THROTTLE, THROTTLE_TYPE => #{quota['type']}, LIMIT => #{amount(quota)}/#{quota['per']}, " \
          "SCOPE => #{quota['scope']}"
      end

      private

      def amount(quota)
        limit = quota['limit']
        return "#{limit}#{quota['type'].end_with?('NUMBER') ? 'req' : 'CU'}" unless quota['type'].end_with?('SIZE')

        power = (0...SIZE_LETTERS.size).select { |each| limit >= 1024**each }.last
        format('%.2f%s', limit.to_f / 1024**power, SIZE_LETTERS[power])
      end
    end
  end

  module Commands
    command :quotas, :set_quota, <<~'TEXT'
      Throttles a user, a table, a namespace or every region server. It needs -Dhbase.quota.enabled=true.
      A limit counts req, CU or bytes (B, K, M, G, T, P) in a sec, min, hour or day. This shell is the user 'local'.

        set_quota TYPE => THROTTLE, TABLE => 't', LIMIT => '10req/sec'
        set_quota TYPE => THROTTLE, THROTTLE_TYPE => READ, USER => 'hive', LIMIT => '50M/sec', SCOPE => CLUSTER
        set_quota TYPE => THROTTLE, USER => 'hive', LIMIT => NONE
        set_quota USER => 'admin', GLOBAL_BYPASS => true
    TEXT
    def set_quota(hash = {})
      options = Options.new(hash)
      type = options.take(TYPE)
      raise UnsupportedError, 'quotas on space' if type == SPACE
      raise 'Expected TYPE or GLOBAL_BYPASS' unless type || options.key?(GLOBAL_BYPASS)
      raise "Invalid TYPE argument. got #{type}" if type && type != THROTTLE
      raise 'Expected USER' unless type || options.key?(USER)

      change = type ? take_throttle(options) : { bypass: options.boolean(GLOBAL_BYPASS) }
      fields = Quotas.take_owner(options).merge(change)
      options.refuse_the_rest
      Steps.run(:set_quota, fields)
      nil
    end

    command :quotas, :list_quotas, "Lists the quotas.\n\n  list_quotas\n  list_quotas USER => 'hi.*', TABLE => 't'\n"
    def list_quotas(hash = {})
      options = Options.new(hash)
      limit = options.positive(LIMIT)
      wanted = [USER, TABLE, NAMESPACE].each_with_object({}) { |name, all| all[name] = options.take(name) }
      options.refuse_the_rest
      answer = Steps.run(:quotas)
      raise 'Quota is disabled: start with -Dhbase.quota.enabled=true' unless answer['enabled']

      quotas = Quotas.matching(answer['quotas'], wanted)
      print_quotas(limit ? quotas.first(limit) : quotas)
    end

    command :quotas, :enable_rpc_throttle, "Holds calls to the quotas again.\n"
    def enable_rpc_throttle
      switch_throttle(true)
    end

    command :quotas, :disable_rpc_throttle, "Lets every call pass, and keeps the quotas.\n"
    def disable_rpc_throttle
      switch_throttle(false)
    end

    command :quotas, :rpc_throttle_enabled, "Says whether calls are held to the quotas.\n"
    def rpc_throttle_enabled
      show on?('throttle')
    end

    command :quotas, :enable_exceed_throttle_quota, "scanlab lacks this: no call may exceed its quota.\n"
    def enable_exceed_throttle_quota
      raise UnsupportedError, 'letting calls exceed their quotas'
    end

    command :quotas, :disable_exceed_throttle_quota, "Changes nothing: no call may exceed its quota.\n"
    def disable_exceed_throttle_quota
      Output.line 'Previous exceed throttle quota enabled : false'
      false
    end

    %i[list_quota_table_sizes list_quota_snapshots list_snapshot_sizes].each do |name|
      command :quotas, name, "In HBase it shows the use of quotas on space, which scanlab lacks.\n"
      define_method(name) { |*| Output.line 'scanlab has no quotas on space, so there is nothing to list.' }
    end

    private

    # As in HBase, LIMIT => NONE with a THROTTLE_TYPE removes only the throttle of that name, such as 'READ_SIZE'.
    def take_throttle(options)
      limit = options.take(LIMIT)
      return { type: options.take(THROTTLE_TYPE) } if limit == NONE

      kind = options.choice(THROTTLE_TYPE, [REQUEST, READ, WRITE]) || REQUEST
      Quotas.throttle(limit, kind, (options.take(SCOPE) || MACHINE).to_s.upcase)
    end

    def print_quotas(quotas)
      Output.header 'OWNER', 'QUOTAS'
      quotas.each { |quota| Output.row Quotas.owner(quota), Quotas.terms(quota) }
      Output.footer quotas.size
    end

    def describe_quotas(table)
      answer = Steps.run(:quotas)
      return Output.line 'Quota is disabled' unless answer['enabled']

      Output.line "\nQUOTAS"
      own = answer['quotas'].select { |quota| quota['table'] == table.delete_prefix('default:') && !quota['user'] }
      own.each { |quota| Output.line " #{Quotas.terms(quota)}" }
      Output.footer own.size
    end

    def switch_throttle(on)
      turn('throttle', on).tap { |was_on| Output.line "Previous rpc throttle state : #{was_on}" }
    end
  end
end
