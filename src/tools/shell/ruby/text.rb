# Ruby counts a string in characters, and Debian's mruby in bytes. Its strings have no encoding, so here one is text
# if it is UTF-8 without control bytes, and did not come straight from `pack` or `b`.
class String
  # Bytes that only look like text.
  class Binary < String; end

  # These stay mruby's own for all but text, and are given its characters.
  def self.for_text(*names, &for_characters)
    names.each do |name|
      bytewise = :"#{name}_bytewise"
      alias_method bytewise, name
      Binary.alias_method name, bytewise
      define_method(name) do |*arguments, &block|
        next __send__(bytewise, *arguments, &block) unless wide_text?

        instance_exec(unpack('U*').map { |code| [code].pack_unmarked('U') }, name, arguments, block, &for_characters)
      end
    end
  end

  alias count_bytewise count
  def wide_text?
    count_bytewise("^\x00-\x7F") > 0 && !is_a?(Binary) && count_bytewise("\x00-\x08\x0E-\x1F") == 0 &&
      Native.java_text(self) == self
  end

  def b
    wide_text? ? Binary.new(self) : dup
  end

  def force_encoding(encoding)
    return String.new(self) if encoding.to_s.casecmp?('UTF-8')

    b.tap { define_singleton_method(:wide_text?) { false } if wide_text? }
  end

  for_text(:size, :length) { |characters| characters.size }
  for_text(:reverse) { |characters| characters.reverse.join }
  for_text(:chop) { |characters| end_with?("\n") ? chop_bytewise : characters[0..-2].join }
  for_text(:chr) { |characters| characters.first }
  for_text(:ord) { unpack1('U') }
  for_text(:casecmp?) { |_, _, (other)| downcase == other.downcase }
  for_text(:chars) { |characters, name, _, block| each_of(characters, name, block) }
  for_text(:codepoints, :each_codepoint) { |_, name, _, block| each_of(unpack('U*'), name, block) }

  def each_char(&block)
    each_of(chars, :each_char, block)
  end

  for_text(:inspect) do |characters|
    wide = characters.uniq.select(&:wide_text?)
    wide.inject(inspect_bytewise) { |shown, each| shown.gsub(each.inspect_bytewise.delete('"')) { each } }
  end

  for_text(:split) do |characters, _, (separator, limit)|
    next split_bytewise(separator, limit || 0) unless separator == ''

    next characters if limit.to_i == 0

    characters.shift(limit.between?(1, characters.size) ? limit - 1 : characters.size) << characters.join
  end

  for_text(:[], :slice) do |characters, _, arguments|
    next slice_bytewise(*arguments) if arguments.first.is_a?(String)

    part = characters.slice(*arguments)
    part.is_a?(Array) ? part.join : part
  end

  for_text(:[]=) do |characters, name, arguments|
    next __send__(:"#{name}_bytewise", *arguments) if arguments.first.is_a?(String)

    start = arguments.first.is_a?(Range) ? arguments.first.first : arguments.first
    raise IndexError, "index #{start} out of string" if start.abs > characters.size

    characters.__send__(name, *arguments)
    replace(characters.join)
    arguments.last
  end

  for_text(:index, :rindex) do |characters, name, (wanted, from)|
    next if from && (from < -characters.size || (name == :index && from > characters.size))

    found = __send__(:"#{name}_bytewise", wanted, *(characters[0...from].join.bytesize if from))
    found && byteslice(0, found).unpack('U*').size
  end

  for_text(:succ, :next) do |characters|
    following = [characters.pop.ord + 1].pack('U')
    next characters.join + following if following.wide_text? && Native.found?('\p{L}', following)
    next characters.join + following if following.count_bytewise('1-9b-zB-Z') == 1

    raise UnsupportedError, "the string after #{inspect}"
  end

  for_text(:upto) do |characters, _, (last, exclusive), block|
    next upto_bytewise(last, exclusive, &block) unless block && characters.size == 1 && last.size == 1

    Range.new(ord, last.ord, exclusive).each { |code| block.call([code].pack('U')) }
    self
  end

  for_text(:upcase, :downcase, :swapcase, :capitalize) do |characters, name|
    characters.each_with_index.map do |each, at|
      up = { upcase: true, capitalize: at == 0, swapcase: name == :swapcase && Native.found?('\p{Ll}', each) }[name]
      changed = Letters.change(each, up)
      name == :capitalize && up ? changed.capitalize_bytewise : changed
    end.join
  end

  %i[reverse chop succ next upcase downcase swapcase capitalize].each do |name|
    for_text(:"#{name}!") do
      changed = __send__(name)
      replace(changed) if changed != self || name == :reverse
    end
  end

  # These find whole strings, for which bytes do as well, and mruby's code for them mixes in byte counts.
  %i[sub gsub partition rpartition each_line lines].each do |name|
    alias_method :"#{name}_bytewise", name
    define_method(name) do |*arguments, &block|
      next to_enum(name, *arguments) if !block && (name == :each_line || (name == :gsub && arguments.size == 1))
      next ['', *chars, ''].join(arguments[1]) if name == :gsub && arguments[0] == '' && !block && wide_text?

      arguments[0] = arguments[0].b if arguments[0].is_a?(String)
      given_text = block && proc { |part| block.call(String.new(part)) }
      answer = Binary.new(self).__send__(:"#{name}_bytewise", *arguments, &given_text)
      answer.is_a?(Array) ? answer.map { |part| String.new(part) } : String.new(answer)
    end
  end

  %i[count delete squeeze tr].each do |name|
    alias_method :"#{name}_bytewise", name unless name == :count
    define_method(name) do |*sets|
      wide = sets.any? { |set| set.is_a?(String) && set.wide_text? }
      wide ||= (sets.empty? || sets.any? { |set| set.to_s.start_with?('^') }) && wide_text?
      wide ? Letters.__send__(name, unpack('U*'), *sets) : __send__(:"#{name}_bytewise", *sets)
    end
  end

  %i[delete squeeze tr].each do |name|
    define_method(:"#{name}!") { |*sets| (changed = __send__(name, *sets)) == self ? nil : replace(changed) }
  end

  private

  def each_of(items, name, block)
    return name.to_s.start_with?('each') ? items.each : items unless block

    items.each(&block)
    self
  end

  # Cases and sets of characters, beyond ASCII.
  module Letters
    # Capitals, and how far on their small letters are. At 1 the two take turns.
    CAPITALS = { 0x41..0x5A => 32, 0xC0..0xD6 => 32, 0xD8..0xDE => 32, 0x100..0x12E => 1, 0x132..0x136 => 1,
                 0x139..0x147 => 1, 0x14A..0x176 => 1, 0x179..0x17D => 1, 0x391..0x3A1 => 32, 0x3A3..0x3AB => 32,
                 0x400..0x40F => 80, 0x410..0x42F => 32, 0x1EA0..0x1EFE => 1 }.freeze

    class << self
      def change(letter, up)
        return 'SS' if up && letter == 'ß'

        code = letter.unpack1('U')
        CAPITALS.each do |range, distance|
          capital = up ? code - distance : code
          next unless range.include?(capital) && (distance > 1 || (capital - range.first).even?)

          return [up ? capital : code + distance].pack('U')
        end
        return letter unless code > 0x7F && Native.found?(up ? '[\p{Ll}\p{Lt}]' : '[\p{Lu}\p{Lt}]', letter)

        raise UnsupportedError, "the other case of #{letter}"
      end

      def count(codes, *sets)
        codes.count(&member_of(sets))
      end

      def delete(codes, *sets)
        codes.reject(&member_of(sets)).pack('U*')
      end

      def squeeze(codes, *sets)
        member = member_of(sets)
        codes.reject.with_index { |code, at| at > 0 && code == codes[at - 1] && member.call(code) }.pack('U*')
      end

      def tr(codes, from, to)
        return delete(codes, from) if to.empty?

        member, olds, news = member_of([from]), expand(from), expand(to)
        codes.map { |code| member.call(code) ? news[!negated?(from) && olds.rindex(code) || -1] || news.last : code }.pack('U*')
      end

      private

      def negated?(set)
        set.start_with?('^') && set != '^'
      end

      def member_of(sets)
        lists = sets.map { |set| [negated?(set), expand(negated?(set) ? set.delete_prefix('^') : set)] }
        proc { |code| lists.all? { |negated, codes| codes.include?(code) != negated } }
      end

      def expand(set)
        left = set.unpack('U*')
        codes = []
        until left.empty?
          left.shift if left[0] == 0x5C && [0x2D, 0x5C, 0x5E].include?(left[1]) # a backslash before -, itself or ^
          first = left.shift
          codes.concat(left.size > 1 && left[0] == 0x2D ? (first..left.shift(2).last).to_a : [first])
        end
        codes
      end
    end
  end
end

class Array
  alias pack_unmarked pack
  def pack(template)
    template.start_with?('U') ? pack_unmarked(template) : pack_unmarked(template).b
  end
end

module Kernel
  # mruby pads text by its bytes, and cuts a float without the correction that to_i makes.
  alias format_bytewise format
  def format(template, *values)
    plain = values.none? { |value| value.is_a?(Float) || (value.is_a?(String) && value.wide_text?) }
    return format_bytewise(template, *values) if plain

    left = values.dup
    done = ''
    rest = template
    until (parts = rest.partition('%'))[1].empty?
      flags = parts[2].bytes.take_while { |byte| '-+ #.0123456789'.include?(byte.chr) }.pack('C*')
      kind, rest = parts[2].byteslice(flags.size, 1), parts[2].byteslice((flags.size + 1)..-1)
      return format_bytewise(template, *values) if rest.nil? || '$*<{'.include?(kind) || (left.empty? && kind != '%')

      done += parts[0] + (kind == '%' ? '%' : format_one(flags, kind, left.shift))
    end
    done + rest
  end
  alias sprintf format

  def format_one(flags, kind, value)
    return format_bytewise("%#{flags}#{kind}", value.is_a?(Float) && 'diuxXob'.include?(kind) ? value.to_i : value) if kind != 's'

    width, dot, most = flags.delete('-+ #').partition('.')
    text = dot.empty? ? value.to_s : value.to_s[0, most.to_i]
    flags.include?('-') ? text.ljust(width.to_i) : text.rjust(width.to_i)
  end
end
