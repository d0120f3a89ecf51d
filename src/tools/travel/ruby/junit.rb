module Travel
  # A test method for HBase's minicluster, in the frame of java/Minicluster.java.
  class JUnit < JavaTarget
    NAME = 'a JUnit test'.freeze
    LACKS = 'chance, or the order of background work'.freeze
    REMEDIES = %i[clock].freeze
    METRICS = %w[ROWS_SCANNED ROWS_FILTERED REGIONS_SCANNED BYTES_IN_RESULTS].freeze
    CALL_METRICS = %w[RPC_CALLS RPC_RETRIES NOT_SERVING_REGION_EXCEPTION].freeze
    BLOCK_METRICS = %w[BLOCK_BYTES_SCANNED BYTES_READ_FROM_MEMSTORE].freeze
    CACHE_METRICS = %w[BLOCK_READ_OPS_COUNT BYTES_READ_FROM_FS BYTES_READ_FROM_BLOCK_CACHE].freeze

    def self.write(scenarios, file, name)
      tests = scenarios.map { |scenario| new(scenario) }
      methods = tests.each_with_index.map { |test, at| test.test_method("testScenario#{at + 1 if tests.size > 1}") }
      heading = ["The scenario #{file}. It needs JUnit 4 and hbase-testing-util 2.6.",
                 "A failure names the scenario's line. The block cache's counters are not checked."]
      JavaFile.write('Minicluster', heading, name, methods, tests.flat_map(&:fields).uniq)
    end

    def test_method(name)
      astray(@steps).each { |step| raise Refusal, cause(step) }
      about = JavaFile.comment(notes(@scenario.start), '  ')
      pieces = @steps.flat_map { |step| written(step) }
      "#{about}  @Test\n  public void #{name}() throws Exception {\n#{set_up}\n#{JavaFile.body(pieces)}  }\n"
    end

    private

    def stands_in? = @scenario.steps.none?(&:expect)
    def label(step) = "line #{step.line}"
    def floating(*) = {}
    def server_settings = settings_of(:server).merge(CHECKS => @scenario.config.fetch(CHECKS, false).to_s)
    def servers = (@scenario.config['scanlab.servers'] || 1).to_i
    def automatic? = @scenario.config['scanlab.maintenance.automatic'].to_s.casecmp?('true')

    def simplify(step)
      plain = super
      plain.op.end_with?('compact') && @scenario.config['hbase.regionserver.compaction.enabled'].to_s == 'false' ? plain.leave_out : plain
    end

    def conditions
      own = server_settings.merge('scanlab.servers' => servers, 'scanlab.maintenance.automatic' => automatic?)
      PACES.transform_values { |config| config.merge(own) }
    end

    # HBase evicts, prefetches and opens a split's daughters in the background, and picks servers by chance.
    def metric_names
      @metric_names ||= begin
        schemas = @steps.map { |step| step['families'] }.inspect
        blocks = !automatic? && !uses?('split', 'merge') && !Native.found?('(?i)"(IS_MOB"=>"true|SNAPPY|LZ4|ZSTD)', schemas)
        filled_later = Native.found?('(?i)bucketcache|prefetchblocks|PREFETCH_BLOCKS_ON_OPEN"=>"true', schemas + @scenario.config.keys.join)
        cache = blocks && servers == 1 && !filled_later && @scenario.steps.none? { |step| step.answer.dig('cache', 'evicted') }
        METRICS + (servers == 1 ? CALL_METRICS : []) + (blocks ? BLOCK_METRICS : []) + (cache ? CACHE_METRICS : [])
      end
    end

    def set_up
      settings = server_settings
      settings['hbase.regionserver.compaction.enabled'] = 'false' unless automatic?
      settings['hbase.client.pause'] ||= '5' if @steps.any? { |step| step.error == 'IOException' } # which is retried
      unsaid = @scenario.config.keys.reject { |key| settings.key?(key) || table_settings.key?(key) || key.start_with?('scanlab.') }
      lines = settings.map { |key, value| call('util.getConfiguration().set', text(key), text(value)) }
      lines << "util.startMiniCluster(#{servers if servers > 1})"
      lines << (rpc_client ? "connection = connect(util.getConfiguration(), #{rpc_client}.class)" : 'connection = util.getConnection()')
      lines << 'admin = connection.getAdmin()'
      lines << 'EnvironmentEdgeManager.injectEdge(this::currentTime)' if remedy?(:clock)
      JavaFile.comment(unsaid.empty? ? [] : ["These settings are left out: #{Native.escape(unsaid.join(', '))}"]) +
        lines.map { |line| JavaFile.statement("#{line};") }.join
    end

    def written(step)
      lines = notes(step) + unchecked(step)
      pieces = [JavaFile.comment(lines)]
      return pieces if step.left_out

      code = []
      code << "now = #{long(@time = time_of(step))}" if remedy?(:clock) && @time != time_of(step)
      code << 'admin.runCatalogJanitor()' if step.op == 'merge' && step['run_janitor'] != false
      own = statements(step, wanted(step)) { |gathering| code << gathering }
      release(step)
      marked = own.first.start_with?('assert') ? [] : [" // line #{step.line}"]
      pieces + code.map { |each| laid_out("#{each};") } + own.map { |each| laid_out("#{each};#{marked.pop}") }
    end

    # A scenario may fail on scanlab in a counter that the test cannot check. It would then pass for no good reason.
    def unchecked(step)
      return [] unless step.expect.is_a?(Hash)

      checked = step.left_out ? [] : KEYS + metrics(step).keys
      names = step.expect.compact.flat_map do |key, value|
        next value == step.answer[key] || key == 'message' ? [] : [key] unless %w[metrics cache].include?(key) && value.is_a?(Hash)

        value.compact.reject { |name, count| count == (step.answer.dig(key, name) || 0) }.keys
      end - checked
      return [] if names.empty?

      ["Line #{step.line} expects another #{Native.escape(names.join(', '))} than scanlab gives, which this test cannot check."]
        .each { |line| warn "scanlab: warning: #{line}" }
    end
  end
end
