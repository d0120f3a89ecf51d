module Travel
  # What the C side calls. `lines` holds [number, step]. Gives the text, or a list of one message.
  def self.write(target, lines, settings, file, name)
    scenarios = Scenario.all(lines, settings)
    raise Refusal, 'there are no steps' if scenarios.empty?

    const_get(target).write(scenarios, Native.escape(file), name)
  rescue Refusal => e
    [e.message]
  rescue NoMemoryError
    ['the scenario is too large to print: shrink it first']
  end
end
