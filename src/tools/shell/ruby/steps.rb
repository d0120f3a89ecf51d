module Shell
  # A step that the server refused. `kind` is the name of HBase's exception.
  class ServerError < RuntimeError
    attr_accessor :kind
  end

  # A replay's clock is frozen, so a recorded session's is too, and clock steps move it as a running one would move.
  class SteppedClock
    SINGLE_ROW_WRITES = %i[put delete increment append].freeze
    BULK_WRITES = %i[batch load].freeze

    def initialize
      @written = {}
      self.running = true
      Native.step(op: 'clock', set: @wall_time)
    end

    def running=(running)
      @wall_time = running ? wall_time : nil
    end

    # Two writes to one row never share a timestamp. The clock then stays ahead until the wall clock catches up.
    def prepare(op, row)
      return unless @wall_time

      row = BULK_WRITES.include?(op) ? :any : SINGLE_ROW_WRITES.include?(op) && row
      due = [wall_time - @wall_time, row && written?(row) ? 1 : 0].max
      if due > 0
        Native.step(op: 'clock', set: Native.now + due)
        @wall_time += due
        @written.clear
      end
      @written[row] = true if row
    end

    private

    def written?(row)
      row == :any ? !@written.empty? : @written[row] || @written[:any]
    end

    def wall_time
      (Time.now.to_f * 1000).to_i
    end
  end

  # The only way from a command to the server.
  module Steps
    class << self
      # `start` would turn the sanity checks off, which the shell has on.
      def start_recording
        Native.step(op: 'start', config: { 'hbase.table.sanity.checks' => 'true' }.merge(Native.settings))
        @clock = SteppedClock.new
        return if run(:tables)['tables'].empty?

        warn 'warning: the directory has tables, so the recording replays only on a copy of it as it is now'
      end

      # Fields that are nil are left out.
      def run(op, fields = {})
        @clock&.prepare(op, fields[:row])
        step = { op: op.to_s }
        fields.each { |name, value| step[name] = value unless value.nil? }
        answer = Native.step(step)
        Interrupt.check if answer['error']
        raise failure(answer, fields) if answer['error']

        answer
      end

      # `start` stops the clock.
      def restart(name, settings)
        @clock&.running = false
        run(:start, name: name, config: settings)
      end

      def change_clock(set, advance, running)
        return run(:clock, set: set, advance: advance, running: running) unless @clock

        run(:clock, set: set, advance: advance || 0)
        @clock.running = running unless running.nil? && set.nil?
      end

      private

      def failure(answer, fields)
        table = fields[:table]
        message = case answer['error']
                  when 'TableNotFoundException' then table && "Unknown table #{table}!"
                  when 'TableNotEnabledException' then table && "Table #{table} is disabled!"
                  when 'TableExistsException' then "Table already exists: #{table}!"
                  when 'NamespaceNotFoundException'
                    "Unknown namespace #{fields[:namespace] || table.split(':').first}!"
                  end
        ServerError.new(message || answer['message']).tap { |error| error.kind = answer['error'] }
      end
    end
  end
end
