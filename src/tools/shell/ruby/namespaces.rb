module Shell
  module Commands
    command :namespace, :create_namespace, <<~'TEXT'
      Creates a namespace, perhaps with properties. Its tables are named 'ns:t'.

        create_namespace 'ns', {'owner' => 'lab 2'}
    TEXT
    def create_namespace(name, hash = {})
      properties = namespace_properties(Options.new(hash))
      Steps.on(:namespace, :create_namespace, name)
      Steps.on(:namespace, :alter_namespace, name, properties: properties) unless properties.empty?
      nil
    end

    command :namespace, :alter_namespace, <<~'TEXT'
      Sets or removes a namespace's properties.

        alter_namespace 'ns', {METHOD => 'set', 'owner' => 'lab 3'}
        alter_namespace 'ns', {METHOD => 'unset', NAME => 'owner'}
    TEXT
    def alter_namespace(name, *hashes)
      properties = hashes.each_with_object({}) do |hash, changes|
        options = Options.new(hash)
        case method = options.take(METHOD)
        when 'set' then changes.merge!(namespace_properties(options))
        when 'unset'
          changes[options.take(NAME) || raise(ArgumentError, 'NAME parameter missing for unset method')] = nil
          options.warn_of_the_rest
        else raise ArgumentError, "Unknown method: #{method}"
        end
      end
      Steps.on(:namespace, :alter_namespace, name, properties: properties)
      nil
    end

    command :namespace, :drop_namespace, "Removes a namespace, which must be empty.\n\n  drop_namespace 'ns'\n"
    def drop_namespace(name)
      Steps.on(:namespace, :drop_namespace, name)
      nil
    end

    command :namespace, :describe_namespace, "Prints a namespace's properties.\n\n  describe_namespace 'ns'\n"
    def describe_namespace(name)
      properties = Steps.on(:namespace, :describe_namespace, name)['properties'].to_a.sort
      Output.line 'DESCRIPTION'
      Output.line "{NAME => '#{name}'#{properties.map { |key, value| ", #{key} => '#{value}'" }.join}}"
    end

    command :namespace, :list_namespace, "Lists the namespaces, or those that a Java pattern matches.\n"
    def list_namespace(pattern = '.*')
      Output.names 'NAMESPACE', Steps.run(:namespaces)['namespaces'].select { |name| matches?(pattern, name) }
      nil
    end

    command :namespace, :list_namespace_tables, "Lists a namespace's tables.\n\n  list_namespace_tables 'ns'\n"
    def list_namespace_tables(name)
      names = Steps.on(:namespace, :tables, name)['tables'].map { |table| table.split(':').last }
      names = (names + %w[meta namespace]).sort if name == 'hbase'
      Output.names 'TABLE', names
      names
    end

    private

    def namespace_properties(options)
      options.keys.each_with_object({}) do |key, properties|
        warn "warning: scanlab keeps #{key}, but does not act on it" if key.to_s.start_with?('hbase.')
        properties[key.to_s] = options.take(key).to_s
      end
    end
  end
end
