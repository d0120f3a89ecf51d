module Travel
  # Folds a recording's `scan_call` steps back into the scans that the client made: `open`, a `next` for each run
  # of calls, and `close`; or one `scan` if nothing came between its calls. As for `shrink`, the server's history says
  # which calls make one scan.
  class Calls
    include Text

    OF_THE_CALL = %w[op region stale_region read_point client scanner_id call max_results max_rows timeout waits server
                     takes_partials takes_heartbeats renew close need_cursor at as admitted name about].freeze
    MOVING = %w[start start_inclusive limit].freeze # these change as the client goes from scanner to scanner
    RETRIED = %w[UnknownScanner NotServingRegion RegionMoved RegionOpening OutOfOrderScannerNext ScannerReset
                 CallQueueTooBig RpcThrottling ConnectionClosed RegionServerStopped LeaseException].freeze

    # `last` is its latest step. It has two `sides`: scanlab's, and the expected. It `waits` between two scanners.
    Scan = Struct.new(:opening, :sides, :last, :waits, :ended)
    # `done` holds the results since the last `next`. Of the latest `row`, so many `cells` have come, of which a new
    # scanner sends some `again`, and these `pieces` are not yet joined.
    Side = Struct.new(:done, :pieces, :row, :cells, :again)

    def self.fold(steps) = new.fold(steps)

    def fold(steps)
      @out, @by_id, @scans = [], {}, {}
      steps.each do |step|
        next take(step) if step.op == 'scan_call'

        pause
        @out << step
      end
      pause
      lasts = @scans.values.map { |scan| [scan.last.object_id, scan] }.to_h
      @out.each_with_object([]) { |step, out| (scan = lasts[step.object_id]) ? finish(scan, step, out) : out << step }
    end

    private

    def take(call)
      retried = call.error && RETRIED.any? { |name| call.error.start_with?(name) }
      scan = call['scanner_id'] ? @by_id[call['scanner_id']] : (open(call) unless retried)
      return if !scan || scan.ended || (call['close'] && !call.answer['results'])

      pause unless scan.equal?(@current)
      return lose(scan, call) if retried

      @current, @call = scan, call
      expect = call.expect.is_a?(Hash) ? call.expect : {}
      @expects ||= call.expect.is_a?(Hash)
      scan.sides.zip([call.answer['results'], expect['results'] || call.answer['results']]) do |side, results|
        (results || []).each { |result| add(scan, side, result) }
      end
      end_region(scan, call) if call.answer['region_ended'] || call.answer['scan_ended']
      pause if call.error || expect['error'] || scan.ended
    end

    def open(call)
      options = call.fields.reject { |name, _| OF_THE_CALL.include?(name) }
      key = [call.scan || "line #{call.line}", options.reject { |name, _| MOVING.include?(name) }].inspect
      scan = @scans[key] ||= begin_scan(call, options)
      expire(call) if !scan.waits && call['read_point'] # the recording lacks the call that failed
      scan.sides.each { |side| side.again = side.cells } # a new scanner may send the latest row's cells again
      scan.waits = false
      @by_id[call.answer['scanner_id']] = scan
    end

    def begin_scan(call, options)
      pause
      defaults = { 'op' => 'open', 'scanner' => "call #{call.line}", 'limit' => call['max_rows'],
                   'caching' => call['max_results'], 'about' => "The scan whose calls begin at line #{call.line}." }
      @out << call.part(defaults.merge(options))
      Scan.new(@out.last, Array.new(2) { Side.new([], []) }, @out.last, true)
    end

    def lose(scan, call)
      expire(call) if call.error == 'UnknownScannerException'
      scan.waits = true
    end

    def expire(call)
      pause
      @out << call.part('op' => 'expire_scanners') unless @out.last.op == 'expire_scanners'
    end

    def end_region(scan, call)
      scan.sides.each { |side| end_row(scan, side) }
      scan.waits = true
      scan.ended = call.answer['scan_ended'] || (call.ends_scan && !call['close']) # a closed one may have rows left
    end

    def add(scan, side, result)
      unless side.row == result['row']
        end_row(scan, side)
        side.row, side.cells, side.again = result['row'], 0, 0
      end
      cells = result['cells'].drop(side.again)
      side.again -= result['cells'].size - cells.size
      side.cells += cells.size
      (scan.opening['allow_partial'] ? side.done : side.pieces) << result.merge('cells' => cells) unless cells.empty?
      end_row(scan, side) unless result['more']
    end

    def end_row(scan, side)
      pieces = side.pieces
      cells = pieces.flat_map { |piece| piece['cells'] }
      batch = scan.opening['batch'].to_i > 0 ? scan.opening['batch'] : cells.size + 1
      groups = cells.each_slice(batch).to_a
      groups.each_with_index do |group, at|
        more = at + 1 < groups.size || (group.size == batch && pieces.last['more'])
        side.done << { 'row' => pieces[0]['row'], 'cells' => group, 'more' => more || nil }.compact
      end
      pieces.clear
    end

    # Ends a run of calls with the `next` that takes what they brought.
    def pause
      return unless (scan = @current)

      answer, expect = scan.sides.map { |side| { 'count' => side.done.size, 'results' => side.done } }
      answer = @call.answer if @call.error
      expect = @call.expect if @call.expect.is_a?(Hash) && @call.expect['error']
      wanted = answer['count'] unless scan.ended || @call.error
      step = @call.part('op' => 'next', 'scanner' => scan.opening['scanner'], 'n' => wanted)
      step.answer, step.expect = answer, (expect if @expects)
      @out << scan.last = step unless wanted == 0 && expect['count'] == 0
      scan.sides.each { |side| side.done = [] }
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
