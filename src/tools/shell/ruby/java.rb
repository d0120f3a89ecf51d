# As much of JRuby's view of Java as it takes to name and import the classes in bytes.rb and filters.rb.
module Java
  @classes = {}

  class << self
    def register(package, name, java_class)
      @classes["#{package}.#{name}"] = java_class
      title = "Java::#{package.split('.').map(&:capitalize).join}::#{name}"
      java_class.define_singleton_method(:to_s) { title }
      java_class.define_singleton_method(:inspect) { title }
      java_class
    end

    def find(full_name)
      @classes[full_name] || raise(UnsupportedError, "the Java class #{full_name}")
    end

    def import(wanted)
      java_class = wanted.is_a?(Module) ? wanted : find(wanted.to_s)
      name = java_class.to_s.split('::').last
      Object.const_set(name, java_class) unless Object.const_defined?(name)
      java_class
    end
  end

  # org.apache.hadoop is a chain of calls, which ends at a name with a capital.
  class Package
    undef_method :Integer, :Float, :String # Kernel's would hide java.lang's

    def initialize(path)
      @path = path
    end

    def method_missing(name, *)
      path = "#{@path}.#{name}"
      ('A'..'Z').cover?(name.to_s[0]) ? Java.find(path) : Package.new(path)
    end

    def to_s
      @path
    end
    alias inspect to_s
  end

  # A byte[].
  class ByteArray
    def initialize(bytes)
      @bytes = bytes
    end

    def to_s
      @bytes
    end

    def to_a
      @bytes.unpack('c*')
    end

    def +(other)
      ByteArray.new(@bytes + other.to_s)
    end

    def length
      @bytes.bytesize
    end
    alias size length

    def ==(other)
      other.is_a?(ByteArray) && to_s == other.to_s
    end

    def inspect
      "byte#{to_a.inspect}"
    end
  end

  # A number whose Java type has been chosen, by 5.to_java(:int) or java.lang.Integer.new(5).
  class Number
    FORMATS = { short: 's>', int: 'l>', long: 'q>', float: 'g', double: 'G' }.freeze

    def initialize(value, type)
      @value = value
      @format = FORMATS[type] || raise(UnsupportedError, "to_java(#{type.inspect})")
      whole = !%i[float double].include?(type)
      raise RangeError, "#{value} is too big for #{type}" if whole && bytes.unpack1(@format) != value
    end

    def bytes
      @format == 'G' ? Native.double_bytes(@value) : [@value].pack(@format)
    end

    def to_s
      @value.to_s
    end
    alias inspect to_s
  end

  { Short: [:short, 16], Integer: [:int, 32], Long: [:long, 64] }.each do |name, (type, bits)|
    boxed = register('java.lang', name, Module.new)
    boxed.const_set(:MAX_VALUE, ((1 << (bits - 2)) - 1) * 2 + 1)
    %i[new valueOf].each { |maker| boxed.define_singleton_method(maker) { |n| Number.new(Integer(n), type) } }
  end

  register('java.lang', :System, Module.new).define_singleton_method(:currentTimeMillis) do
    now = Time.now
    now.to_i * 1000 + now.usec / 1000
  end

  register('org.apache.hadoop.hbase', :HConstants, Module.new).const_set(:ALL_VERSIONS, (1 << 31) - 1)
  register('java.util', :Arrays, Module.new).define_singleton_method(:asList) { |*items| items.flatten }
  register('java.util', :ArrayList, Class.new(Array) { alias_method :add, :push })
end

class String
  def to_java_bytes
    Java::ByteArray.new(dup)
  end

  def self.from_java_bytes(bytes)
    bytes.to_s.b
  end
end

class Numeric
  def to_java(type = is_a?(Float) ? :double : :long)
    Java::Number.new(self, type)
  end
end

module Kernel
  %w[org java com].each { |root| define_method(root) { Java::Package.new(root) } }

  def java_import(*classes)
    classes.flatten.map { |wanted| Java.import(wanted) }
  end
  alias import java_import
end
