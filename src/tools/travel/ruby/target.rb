module Travel
  # What a scenario is printed for. A subclass has NAME, OPS (each with the fields that it can say), REMEDIES and
  # METRICS. Nothing is left out on trust: the steps that remain are rehearsed on scanlab, under the target's
  # conditions, and each must get the answer that it had.
  class Target
    include Text

    KEYS = %w[error count results applied exists regions].freeze
    IDLE_FIELDS = %w[op table name about at as admitted id explain quiet retries then_compact direct created owner].freeze
    SELECTION = 'columns versions time_range filter'.freeze
    SCANNING = "#{SELECTION} cache_blocks start stop prefix reversed raw caching max_result_size batch allow_partial limit read_type".freeze
    # A cluster that is quick and idle, and one that is slow and compacts by itself.
    PACES = { 1 => { 'scanlab.seed' => 1 }, 1000 => { 'scanlab.seed' => 2, 'scanlab.maintenance.automatic' => true } }.freeze
    CHECKS = 'hbase.table.sanity.checks'.freeze
    # A remedy is kept if more answers stay with it. These give tables attributes; :unstamped leaves timestamps to
    # the server, and :clock gives the server the scenario's clock.
    ATTRIBUTES = { unchecked: { CHECKS => 'false' }, uncompacted: { 'COMPACTION_ENABLED' => 'false' },
                   calm: { 'hbase.hstore.compaction.min' => '1000', 'hbase.hstore.blockingStoreFiles' => '1000' } }.freeze

    def initialize(scenario)
      @scenario = scenario
      @folded = Calls.fold(scenario.steps)
      @today = Time.now.to_i * 1000
      @stands_in = stands_in?
      @remedies = []
      @steps = rehearse([])
      self.class::REMEDIES.each do |remedy|
        break if (wrong = astray(@steps)).empty?

        left = astray(trial = rehearse(@remedies + [remedy]))
        next unless left.size < wrong.size || (left.size == wrong.size && left[0].line > wrong[0].line)

        @steps = trial
        @remedies << remedy
      end
      @trying = @remedies
    end

    private

    # Whether scanlab's answer stands in for an `expect` that is missing.
    def stands_in? = true
    def remedy?(name) = @trying.include?(name)
    def setting(value) = value.is_a?(Float) ? format_bytewise('%.15g', value) : value.to_s

    def settings_of(*scopes)
      @scenario.config.select { |key, _| key.include?('.') && scopes.include?(Native.scope_of(key)) }
               .reject { |key, _| key.start_with?('scanlab.', 'zookeeper.') }.transform_values { |value| setting(value) }
    end

    def client_settings = settings_of(:server).select { |key, _| key.start_with?('hbase.client.', 'hbase.rpc.') }

    # Tables take these from the server. There they would also hold for hbase:meta, and for other people's tables.
    def table_settings
      given = settings_of(:table, :family).reject { |key, _| key == CHECKS }
      @trying.inject(given) { |all, remedy| all.merge(ATTRIBUTES[remedy] || {}) }
    end

    def rehearse(remedies)
      @trying = remedies
      steps = lower(@folded).each { |step| step.rehearsed = [] }
      conditions.each do |pace, config|
        Scenario.run(@scenario.start.with('config' => config))
        steps.reject(&:left_out).each_with_index do |step, at|
          Native.step(op: 'clock', set: remedy?(:clock) ? time_of(step) : @today + (at + 1) * pace)
          regional = step['row'] && %w[flush compact major_compact].include?(step.op)
          step.rehearsed << Scenario.run(regional ? step.with('op' => 'on_region', 'action' => step.op) : step)
        end
      end
      steps
    end

    def conditions = PACES.transform_values { |config| client_settings.merge(config).merge(CHECKS => true) }
    def time_of(step) = step.stamps && step.op != 'batch' && step.stamps.values.max || step.now

    def lower(steps)
      steps.flat_map { |step| [simplify(step)].flatten }.map do |step|
        fields = self.class::OPS[step.op]
        next step.leave_out if !fields || step.left_out || step['table'].to_s.start_with?('hbase:')
        next step.leave_out if step.error == 'IllegalStateException' && step['scanner']

        step.drop(step.fields.keys.reject { |name| step[name] == {} } - IDLE_FIELDS - fields.split)
      end
    end

    def simplify(step)
      case step.op
      when *Step::WRITES then remedy?(:unstamped) || (remedy?(:clock) && step.op != 'batch') ? step : stamp(step)
      when 'create', 'alter' then schema(step)
      when 'on_region' then on_region(step)
      when 'move' then step.before == step.after && !step.error ? step.leave_out : step.with('server' => nil)
      else step
      end
    end

    def stamp(step)
      return step.with('ts' => step['ts'] || step.now) if step.op == 'load'

      stamped = step.mutations.map { |one| Mutations.stamped(one, step.stamps[one['row']]) }
      step.with(step['mutations'] ? { 'mutations' => stamped } : stamped.first)
    end

    def on_region(step)
      return step.leave_out if step['later']

      action = step['action'].downcase
      return step.with('op' => 'split', 'action' => nil, 'row' => (step.after - step.before).first) if action == 'split' && !step.error

      return step.leave_out if action == 'split'

      step.with('op' => action, 'action' => nil, 'row' => (step['row'] || '' unless step.before&.size == 1))
    end

    # Attributes get HBase's spelling, and `replace` becomes the unsetting of the others.
    def schema(step)
      old = step['replace'] && !step.error ? step.before : { 'families' => [] }
      families = (step['families'] || []).map do |given|
        family = attributes(given, nil)
        attributes(family, old['families'].find { |each| spelled(each['NAME']) == spelled(family['NAME']) })
      end
      own = step['attributes'] ? attributes(step['attributes'], old['attributes']) : {}
      own = table_settings.merge(own) if step.op == 'create'
      step.with('families' => families, 'attributes' => (own unless own.empty?), 'replace' => nil)
    end

    def attributes(given, replaced)
      named = given.map { |key, value| [key.count('.$') > 0 ? key : key.upcase, value.nil? ? nil : setting(value)] }.to_h
      (replaced || {}).transform_values { nil }.merge(named)
    end

    # What the printed step checks, by key. nil is "absent".
    def wanted(step)
      return {} if step.expect == :anything
      return { 'error' => nil } unless step.expect || @stands_in

      expect = step.expect || step.answer
      given = KEYS.reject { |key| expect.key?(key) && expect[key].nil? }
      given &= ['error'] if expect['error'] || !(Step::READS + Step::WRITES + ['regions']).include?(step.op)
      view(expect, floating(step)).select { |key, _| given.include?(key) }
    rescue NoMethodError, TypeError, ArgumentError
      raise Refusal, "line #{step.line}: expect is not in the form of an answer"
    end

    def view(answer, floating)
      KEYS.map do |key|
        value = key == 'count' && answer[key] ? Integer(answer[key]) : answer[key]
        value = value.map { |result| describe(floating.empty? ? result : masked(result, floating)) } if value && key == 'results'
        [key, value]
      end.to_h
    end

    def masked(result, floating)
      cells = result['cells'].map { |column, time, *rest| [column, floating["#{result['row']} #{column} #{time}"] || time, *rest] }
      result.merge('cells' => cells)
    end

    def cells_of(answer) = (answer['results'] || []).flat_map { |result| result['cells'].map { |cell| [result['row'], *cell] } }

    # The cells whose timestamps come from the target's own clock. They are shown as "now".
    def floating(step, answer = step.answer)
      quick, slow = step.rehearsed.map { |each| each['results'] }
      return {} if !quick || !slow || quick == slow

      cells_of(answer).zip(*step.rehearsed.map { |each| cells_of(each) }).each_with_object({}) do |(own, one, other), found|
        found[own.first(3).join(' ')] = 'now' if one && other && one[2].to_s != other[2].to_s
      end
    end

    def astray(steps) = steps.select { |step| step.rehearsed.any? { |answer| strays?(step, answer) } }

    def strays?(step, answer)
      return answer.key?('error') if step.answer.empty?
      return false if KEYS.all? { |key| answer[key] == step.answer[key] }

      keys = wanted(step).keys | ['error']
      view(answer, floating(step, answer)).values_at(*keys) != view(step.answer, floating(step)).values_at(*keys)
    end

    # Whether scanlab's own answer is not the expected one.
    def fails?(step)
      own = step.expect && view(step.answer, floating(step))
      own && wanted(step).any? { |key, value| own[key] != value }
    end

    # The scan metrics that the printed step checks.
    def metrics(step)
      expect = step.expect || (step.answer if @stands_in)
      return {} unless expect.is_a?(Hash) && expect['metrics'].is_a?(Hash) && step.answer['metrics']

      names = metric_names.select do |name|
        step.rehearsed.all? { |answer| answer['metrics'] && answer['metrics'][name] == step.answer['metrics'][name] }
      end
      names.map { |name| [name, expect['metrics'].fetch(name, 0)] }.to_h.compact
    end

    def metric_names = self.class::METRICS

    # Why a step gets another answer on the target.
    def cause(step)
      lacking = "cannot be said in #{self.class::NAME}, and without it line #{step.line} gets another answer"
      gone = missed_by(step)
      return "line #{gone.line}: #{gone.op} #{lacking}" if gone

      changes = @steps.select { |each| each.line < step.line && each['table'] && !Step::READS.include?(each.op) }
      cut = [step, *changes.reverse].find { |each| each.dropped.any? }
      return "line #{cut.line}: #{cut.op}'s #{cut.dropped.join(', ')} #{lacking}" if cut

      "line #{step.line}: #{step.op} gets another answer in #{self.class::NAME}, which cannot repeat #{self.class::LACKS}"
    end

    # The first of the steps of one op, without which this step's answer changes.
    def missed_by(step)
      own = view((@by_line ||= @scenario.steps.group_by(&:line))[step.line].first.answer, {})
      @gone ||= @steps.select(&:left_out).reject { |each| each.op == 'clock' && (remedy?(:clock) || !each['advance']) }.group_by(&:op)
      @gone.values.find do |steps|
        answer = steps.first.line < step.line && @scenario.answers_without(steps)[step.line]
        answer && view(answer, {}) != own
      end&.first
    end

    def notes(step)
      lines = [step['name'], step['about']].compact.map { |text| Native.escape(text.to_s) }
      if step.left_out
        op = [step.op, step['kind']].compact.join(' ')
        fate = said_otherwise?(step) ? 'shows in the times that follow' : 'is left out, which changes no result'
        lines << "Line #{step.line}: #{Native.escape(op)} #{fate}."
      elsif !step.dropped.empty?
        lines << "Line #{step.line} is without its #{step.dropped.join(', ')}, which changes no result."
      end
      lines
    end

    # The clock is in the timestamps.
    def said_otherwise?(step) = step.op == 'clock' && !remedy?(:unstamped)
  end
end
