module Travel
  # The program for `scanlab confirm`, in the frame of java/Cluster.java. The cluster is somebody's: all names lie in
  # the program's own namespace, and no step reaches beyond it.
  class Cluster < JavaTarget
    NAME = 'a run on a cluster'.freeze
    LACKS = 'the clock, chance, the settings of servers, or when HBase compacts by itself'.freeze
    OPS = JavaTarget::OPS.reject { |op, _| op.end_with?('_namespace') }
    REMEDIES = %i[unchecked unstamped calm uncompacted].freeze
    METRICS = %w[ROWS_SCANNED ROWS_FILTERED REGIONS_SCANNED].freeze
    NEEDS_CODEC = %w[SNAPPY LZ4 ZSTD].freeze

    def self.write(scenarios, file, name)
      runs = scenarios.map { |scenario| new(scenario) }
      body = JavaFile.body(runs.flat_map { |run| run.pieces(file) })
      JavaFile.write('Cluster', [], name, ["  void scenarios() throws Exception {\n#{body}  }\n"], runs.flat_map(&:fields).uniq)
    end

    def pieces(file)
      @file = file
      @astray = astray(@steps).map { |step| [step.object_id, true] }.to_h
      settings = client_settings.flat_map { |pair| pair.map { |part| text(part) } }
      start = call('start', "#{rpc_client || 'NettyRpcClient'}.class.getName()", *settings)
      [start, *remarks.map { |line| "OUT.println(#{string("#{file}: #{line}")})" }].map { |code| laid_out("#{code};") } +
        @steps.reject(&:left_out).flat_map { |step| written(step) }
    end

    private

    def label(step) = "#{@file}: line #{step.line}: #{step.op}"
    def snapshot(step) = "NAMESPACE + #{text("-#{step['snapshot']}")}"

    def simplify(step)
      plain = super
      return plain.leave_out if plain['snapshot'] && !Native.found?('\A\w[\w.-]*\z', plain['snapshot'])
      return plain.leave_out if %w[create alter].include?(plain.op) && plain.error == 'IllegalArgumentException'

      plain = plain.with('run_janitor' => false) if plain.op == 'merge'
      name = plain['table']&.delete_prefix('default:')
      name && !name.start_with?('hbase:') ? plain.with('table' => replace_all(name, ':', '--')) : plain
    end

    # An attribute that scanlab does not obey may name a class to load. Without the sanity checks, a missing codec
    # would leave a region that cannot open.
    def safe?(key, value)
      return remedy?(:unchecked) if key == CHECKS
      return value.to_i == 0 if key == 'REPLICATION_SCOPE'

      key == 'NAME' || (Native.scope_of(key) && !(remedy?(:unchecked) && NEEDS_CODEC.include?(value.to_s.strip.upcase)))
    end

    def schema(step)
      plain, gone = super, []
      keep = lambda do |attributes|
        attributes&.select do |key, value|
          safe?(key, value).tap { |safe| gone << Native.escape(key) unless safe || value.nil? }
        end
      end
      plain.with('families' => plain['families'].map(&keep), 'attributes' => keep.call(plain['attributes']))
           .tap { |kept| kept.dropped += gone.uniq }
    end

    def remarks
      unsaid = @scenario.config.keys - client_settings.keys - settings_of(:table, :family).keys
      cut = @steps.reject { |step| said_otherwise?(step) }.group_by do |step|
        step.left_out ? step.op : ("#{step.op}'s #{step.dropped.join(', ')}" unless step.dropped.empty?)
      end
      lines = cut.reject { |what, _| what.nil? }.map do |what, steps|
        "line #{steps[0].line}#{" and #{steps.size - 1} more" if steps.size > 1}: left out: #{Native.escape(what)}"
      end
      unsaid.empty? ? lines : lines.unshift("the cluster keeps its own #{Native.escape(unsaid.join(', '))}")
    end

    def written(step)
      code = []
      if @astray[step.object_id]
        @step, @gather = step, proc { |gathering| code << gathering }
        why = "#{label(step)} is not compared: #{cause(step).delete_prefix("line #{step.line}: ")}"
        code << call('unrepeatable', string(why), "() -> #{action(step)}")
      else
        wanted = wanted(step)
        own = statements(step, wanted) { |gathering| code << gathering }
        own = own.map { |each| "patiently(() -> #{each})" } if %w[split merge].include?(step.op) && !step.error
        head = [string(label(step)), Step::READS.include?(step.op), fails?(step) ? scanlabs(step, wanted) : null]
        code << "step(#{head.join(', ')}, () -> {\n#{own.join(";\n")}; })"
      end
      release(step)
      code.map { |each| laid_out("#{each};") }
    end

    def scanlabs(step, wanted)
      own = view(step.answer, floating(step))
      string((own['error'] || (wanted['error'] && 'no error') || own['results']&.join("\n") || own['count']).to_s)
    end
  end
end
