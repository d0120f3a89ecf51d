module Shell
  # A step that the server refused. `kind` is the name of HBase's exception.
  class ServerError < RuntimeError
    attr_accessor :kind
  end

  # The only way from a command to the server.
  module Steps
    class << self
      # Fields that are nil are left out.
      def run(op, fields = {})
        step = { op: op.to_s }
        fields.each { |name, value| step[name] = value unless value.nil? }
        answer = Native.step(step)
        Interrupt.check if answer['error']
        raise failure(answer, fields) if answer['error']

        answer
      end

      # On a :namespace or a :snapshot.
      def on(kind, op, name, fields = {})
        raise ArgumentError, "#{kind.to_s.capitalize} name must be of type String" unless name.is_a?(String)

        run(op, { kind => name }.merge(fields))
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
