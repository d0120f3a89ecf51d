module Shell
  # Times and sizes as HBase reads and prints them: '86400 SECONDS (1 DAY)', '65536 B (64KB)'.
  module Units
    FOREVER = 2_147_483_647
    SECONDS = { 'DAY' => 86_400, 'HOUR' => 3600, 'MINUTE' => 60, 'SECOND' => 1 }.freeze
    BYTES = { 'TB' => 1 << 40, 'GB' => 1 << 30, 'MB' => 1 << 20, 'KB' => 1 << 10, 'B' => 1 }.freeze

    class << self
      def seconds(value)
        value.to_s.casecmp?('FOREVER') ? FOREVER : read(value) { |unit| SECONDS[unit.delete_suffix('S')] }
      end

      def bytes(value)
        read(value) { |unit| BYTES[unit] || BYTES["#{unit}B"] }
      end

      def show_seconds(total)
        return 'FOREVER' if total == FOREVER
        return "#{total} SECOND#{'S' unless total == 1}" if total < 60

        counts = break_down(total, SECONDS)
        # HBase's: the minutes decide whether the seconds are plural.
        words = counts.map { |unit, n| "#{n} #{unit}#{'S' unless (unit == 'SECOND' ? counts['MINUTE'] : n) == 1}" }
        "#{total} SECONDS (#{words.join(' ')})"
      end

      def show_bytes(total)
        return "#{total} B" if total < 1024

        "#{total} B (#{break_down(total, BYTES).map { |unit, n| "#{n}#{unit}" }.join(' ')})"
      end

      private

      def break_down(total, units)
        units.each_with_object({}) do |(unit, size), counts|
          count, total = total.divmod(size)
          counts[unit] = count if count > 0
        end
      end

      # Adds up pairs such as '1 DAY 2 HOURS'. What follows a bracket only repeats what is before it.
      def read(value)
        text = value.to_s.upcase.partition('(').first.delete(' ')
        return text.to_i if Native.found?('\A-?\d+\z', text)

        counts = text.tr('A-Z', ' ').split
        sizes = text.tr('0-9', ' ').split.map { |unit| yield unit }
        readable = Native.found?('\A(\d+[A-Z]+)+\z', text) && sizes.all?
        raise ArgumentError, "cannot read #{value.inspect} as an amount" unless readable

        counts.zip(sizes).sum { |count, size| count.to_i * size }
      end
    end
  end
end
