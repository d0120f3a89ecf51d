module Travel
  # A filter's tree as calls of HBase's constructors, which Java and JRuby share. The target says how to write
  # `make`, `constant`, `bytes`, `text`, `long`, `list`, `parsed`, `with_flags`, `prefixes`, `mask` and `null`.
  module Filters
    OPERATORS = { '<' => 'LESS', '<=' => 'LESS_OR_EQUAL', '=' => 'EQUAL', '!=' => 'NOT_EQUAL', '>=' => 'GREATER_OR_EQUAL',
                  '>' => 'GREATER', 'NO_OP' => 'NO_OP' }.freeze
    # A letter for each argument: bytes, int, long, flag, operator, comparator.
    SIGNATURES = {
      'RowFilter' => 'oc', 'FamilyFilter' => 'oc', 'QualifierFilter' => 'oc', 'ValueFilter' => 'oc',
      'ColumnValueFilter' => 'bboc', 'PrefixFilter' => 'b', 'InclusiveStopFilter' => 'b', 'ColumnPrefixFilter' => 'b',
      'PageFilter' => 'l', 'ColumnCountGetFilter' => 'i', 'KeyOnlyFilter' => 'f', 'FirstKeyOnlyFilter' => '',
      'DependentColumnFilter' => 'bbfoc'
    }.freeze
    COMPARATORS = { 'binary' => 'BinaryComparator', 'binaryprefix' => 'BinaryPrefixComparator' }.freeze

    private

    def filter(tree)
      return parsed(spelled(tree)) if tree.is_a?(String)

      name, *given = tree
      case name
      when 'AND', 'OR'
        operator = constant('FilterList', 'Operator', name == 'AND' ? 'MUST_PASS_ALL' : 'MUST_PASS_ONE')
        make('FilterList', operator, *given.map { |member| filter(member) })
      when 'SKIP' then make('SkipFilter', filter(given[0]))
      when 'WHILE' then make('WhileMatchFilter', filter(given[0]))
      when 'SingleColumnValueFilter', 'SingleColumnValueExcludeFilter'
        plain = make(name, *arguments('bboc', given))
        given[4] || given[5] == false ? with_flags(plain, !!given[4], given[5] != false) : plain
      when 'ColumnRangeFilter' then make(name, *range(given))
      when 'ColumnPaginationFilter' then make(name, *arguments(given[1].is_a?(String) ? 'ib' : 'ii', given))
      when 'MultipleColumnPrefixFilter' then make(name, prefixes(given.map { |prefix| bytes(prefix) }))
      when 'TimestampsFilter' then make(name, list(given[0].map { |time| long(time) }), (!!given[1]).to_s)
      when 'MultiRowRangeFilter' then make(name, list(given.map { |each| make('MultiRowRangeFilter.RowRange', *range(each)) }))
      when 'FuzzyRowFilter' then make(name, list(given.map { |key, fixed| make('Pair', bytes(key), mask(fixed.chars.map(&:to_i))) }))
      when 'RandomRowFilter' then make(name, chance(format_bytewise('%.9g', given[0])))
      else make(name, *arguments(SIGNATURES[name] || unknown("the filter #{name}"), given))
      end
    end

    def range(given) = arguments('bfbf', given + [false])

    def arguments(signature, given)
      signature.chars.first(given.size).zip(given).map do |letter, value|
        case letter
        when 'b' then value ? bytes(value) : null
        when 'l' then long(value)
        when 'i' then Integer(value).to_s
        when 'f' then (!!value).to_s
        when 'o' then constant('CompareOperator', OPERATORS[value] || unknown("the operator #{value}"))
        when 'c' then value ? comparator(spelled(value)) : null
        end
      end
    end

    def comparator(written)
      kind, rest = written.split(':', 2)
      first, second = rest.split(':', 2)
      case kind = kind.downcase
      when 'substring' then make('SubstringComparator', text(Native.unescape(rest)))
      when 'regexstring' then make('RegexStringComparator', text(Native.unescape(rest)))
      when 'regexstringnocase' then make('RegexStringComparator', text(Native.unescape(rest)), '34') # DOTALL too
      when 'regex' then regex(Integer(first), *second.split(':', 2))
      when 'long' then make('LongComparator', long(Integer(rest, 10)))
      when 'null' then make('NullComparator')
      when 'component' then make('BinaryComponentComparator', bytes(second), Integer(first, 10).to_s)
      when 'bit' then make('BitComparator', bytes(second), constant('BitComparator', 'BitwiseOp', (%w[AND OR XOR] & [first]).fetch(0)))
      else make(COMPARATORS[kind] || unknown("the comparator #{kind}"), bytes(rest))
      end
    end

    def regex(flags, charset, pattern)
      unknown("a pattern in #{charset}") unless charset.casecmp?('UTF-8')
      make('RegexStringComparator', text(Native.unescape(pattern)), flags.to_s)
    end

    def unknown(what)
      raise Refusal, "line #{@step.line}: #{Native.escape(what)} cannot be said in #{self.class::NAME}"
    end

    # A tree that scanlab has refused may have any shape.
    def filter_of(fields)
      filter(fields['filter'])
    rescue NoMethodError, TypeError, ArgumentError, IndexError
      unknown('a malformed filter')
    end
  end
end
