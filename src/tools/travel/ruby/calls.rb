module Travel
  # Folds a recording's `scan_call` steps back into the scans that the client made: `open`, a `next` for each run
  # of calls, and `close`; or one `scan` if nothing came between its calls.
  class Calls
    include Text

    OF_THE_CALL = %w[op region stale_region read_point client scanner_id call max_results max_rows timeout waits server
                     takes_partials takes_heartbeats renew close need_cursor at as admitted name about].freeze
    MOVING = %w[start start_inclusive limit].freeze # these change as the client goes from scanner to scanner
    RETRIED = %w[UnknownScanner NotServingRegion RegionMoved RegionOpening OutOfOrderScannerNext ScannerReset
                 CallQueueTooBig RpcThrottling ConnectionClosed RegionServerStopped LeaseException].freeze

    # `pieces` holds what has come of the latest row, and `done` the results since the last `next`. Each has two
    # lists: scanlab's, and the expected.
    Scan = Struct.new(:opening, :key, :region, :regions, :resumes, :ended, :last, :pieces, :done, :seen)

    def self.fold(steps) = new.fold(steps)

    def fold(steps)
      @out, @by_id, @scans, @waiting = [], {}, [], {}
      steps.each do |step|
        next take(step) if step.op == 'scan_call'

        pause
        @out << step
      end
      pause
      lasts = @scans.map { |scan| [scan.last.object_id, scan] }.to_h
      @out.each_with_object([]) { |step, out| (scan = lasts[step.object_id]) ? finish(scan, step, out) : out << step }
    end

    private

    def take(call)
      scan = call['scanner_id'] ? @by_id[call['scanner_id']] : open(call)
      return if !scan || scan.ended || (call['close'] && !call.answer['results'])

      pause unless scan.equal?(@current)
      return lose(scan, call) if call.error && RETRIED.any? { |name| call.error.start_with?(name) }

      @current, @call = scan, call
      expect = call.expect.is_a?(Hash) ? call.expect : {}
      @expects ||= call.expect.is_a?(Hash)
      [call.answer['results'], expect['results'] || call.answer['results']].each_with_index do |results, side|
        (results || []).each { |result| add(scan, side, result) }
      end
      end_region(scan, call) if call.answer['region_ended'] || call.answer['scan_ended']
      pause if call.error || expect['error'] || scan.ended
    end

    def open(call)
      options = call.fields.reject { |name, _| OF_THE_CALL.include?(name) }
      key = [call['client'], options.reject { |name, _| MOVING.include?(name) }].inspect
      scan = (@waiting[key] || []).find { |each| each.resumes.call(call) }
      @waiting[key].reject! { |each| each.equal?(scan) } if scan
      unless scan
        pause
        defaults = { 'op' => 'open', 'scanner' => "call #{call.line}", 'limit' => call['max_rows'], 'caching' => call['max_results'] }
        @out << call.part(defaults.merge(options))
        @scans << scan = Scan.new(@out.last, key, nil, nil, nil, false, @out.last, [[], []], [[], []], [[], []])
      end
      scan.region, scan.regions = spelled(call['region'] || ''), call.before || []
      @by_id[call.answer['scanner_id']] = scan
    end

    # The client goes on with a new scanner, which may send the latest row's cells again.
    def lose(scan, call)
      if call.error == 'UnknownScannerException'
        pause
        @out << call.part('op' => 'expire_scanners') unless @out.last.op == 'expire_scanners'
      end
      scan.seen = scan.seen.map { |cells| cells.map { |cell| cell.first(3) + [true] } }
      wait(scan) { true }
    end

    def end_region(scan, call)
      2.times { |side| end_row(scan, side) }
      reversed, stop = scan.opening['reversed'], Native.unescape(scan.opening['stop'] || '')
      edge = reversed ? scan.region : scan.regions[(scan.regions.index(scan.region) || -2) + 1]
      order = edge && (Native.unescape(edge) <=> stop)
      beyond = !stop.empty? && order && (reversed ? order <= 0 : order > 0 || (order == 0 && !scan.opening['stop_inclusive']))
      scan.ended = call.answer['scan_ended'] || edge.nil? || edge.empty? || beyond
      wait(scan) { |opening| spelled(opening['start'] || '') == edge } unless scan.ended
    end

    def wait(scan, &resumes)
      scan.resumes = resumes
      (@waiting[scan.key] ||= []).unshift(scan)
    end

    def add(scan, side, result)
      row, seen = result['row'], scan.seen[side]
      unless seen.empty? || seen.last[0] == row
        end_row(scan, side)
        seen.clear
      end
      cells = result['cells']
      cells = cells.reject { |cell| seen.include?([row, cell[0], cell[1], true]) } if seen.first&.last == true
      return if cells.empty?

      cells.each { |cell| seen << [row, cell[0], cell[1]] }
      return scan.done[side] << result.merge('cells' => cells) if scan.opening['allow_partial']

      scan.pieces[side] << result.merge('cells' => cells)
      end_row(scan, side) unless result['more']
    end

    def end_row(scan, side)
      pieces = scan.pieces[side]
      cells = pieces.flat_map { |piece| piece['cells'] }
      batch = scan.opening['batch'].to_i > 0 ? scan.opening['batch'] : cells.size + 1
      groups = cells.each_slice(batch).to_a
      groups.each_with_index do |group, at|
        more = at + 1 < groups.size || (group.size == batch && pieces.last['more'])
        scan.done[side] << { 'row' => pieces[0]['row'], 'cells' => group, 'more' => more || nil }.compact
      end
      pieces.clear
    end

    # Ends a run of calls with the `next` that takes what they brought.
    def pause
      return unless (scan = @current)

      answer, expect = scan.done.map { |results| { 'count' => results.size, 'results' => results, 'cache' => nil } }
      answer = @call.answer if @call.error
      expect = @call.expect if @call.expect.is_a?(Hash) && @call.expect['error']
      wanted = answer['count'] unless scan.ended || @call.error
      step = @call.part('op' => 'next', 'scanner' => scan.opening['scanner'], 'n' => wanted)
      step.answer, step.expect = answer, (expect if @expects)
      @out << scan.last = step unless wanted == 0 && expect['count'] == 0
      scan.done = [[], []]
      @current = @expects = nil
    end

    def finish(scan, step, out)
      if out.last.equal?(scan.opening) && !step['n']
        out << step.with(out.pop.fields.merge('op' => 'scan', 'scanner' => nil))
      else
        out << step << step.part('op' => 'close', 'scanner' => scan.opening['scanner'])
      end
    end
  end
end
