module Shell
  # The rows at which a new table's regions meet.
  module Splits
    MOST_REGIONS = 10_000

    class << self
      # Escaped, or nil if the options name none. \xHH counts even in single quotes.
      def take(options)
        keys = if options.key?(SPLITS_FILE) then from_file(options.take(SPLITS_FILE))
               elsif options.key?(SPLITS) then listed(options.take(SPLITS))
               elsif options.key?(NUMREGIONS) || options.key?(SPLITALGO)
                 computed(options.integer(NUMREGIONS), options.take(SPLITALGO))
               end
        keys&.map { |key| Native.escape(key) }
      end

      private

      def listed(keys)
        raise ArgumentError, 'SPLITS must be an Array' unless keys.is_a?(Array)

        keys.map { |key| key.is_a?(Java::ByteArray) ? key.to_s : Native.unescape(key) }
      end

      def from_file(path)
        raise ArgumentError, "Splits file #{path} doesn't exist" unless File.file?(path)

        listed(File.read(path).lines.map(&:chomp))
      end

      def computed(regions, algorithm)
        raise ArgumentError, 'Number of regions must be specified' unless regions
        raise ArgumentError, 'Split algorithm must be specified' unless algorithm
        raise ArgumentError, 'Number of regions must be greater than 1' unless regions > 1
        raise UnsupportedError, "room for more than #{MOST_REGIONS} regions" if regions > MOST_REGIONS

        (1...regions).map do |i|
          case algorithm
          when 'HexStringSplit' then format('%08x', (1 << 32) / regions * i)
          when 'DecimalStringSplit' then format('%08d', 100_000_000 / regions * i)
          when 'UniformSplit' then uniform(i, regions)
          else raise UnsupportedError, "the split algorithm #{algorithm}"
          end
        end
      end

      # 2**64 / regions * i, in halves because mruby's integers stop at 63 bits.
      def uniform(i, regions)
        high, rest = (1 << 32).divmod(regions)
        carry, low = ((rest << 32) / regions * i).divmod(1 << 32)
        [high * i + carry, low].pack('NN')
      end
    end
  end
end
