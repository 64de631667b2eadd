# Writes RSpec's results for strut, in the format of report-format.ts. A formatter would replace the default one.
# This loads no gem, not even json, whose version Bundler may not have chosen yet.
module StrutReport
  ESCAPED = /["\\\x00-\x1f]/.freeze
  ADDITION = /"(\w+)":\{"item":(".*?"),"separator":"(.)"\}/.freeze
  FILE = File.open(File.join(__dir__, 'reports', "#{(Time.now.to_f * 1000).to_i}-#{Process.pid}"), 'a')
  FILE.sync = true

  def self.json(value)
    case value
    when Hash then "{#{value.compact.map { |key, item| "\"#{key}\":#{json(item)}" }.join(',')}}"
    when true, false then value.to_s
    else "\"#{value.to_s.dup.force_encoding('UTF-8').scrub.gsub(ESCAPED) { |char| format('\\u%04x', char.ord) }}\""
    end
  end

  def self.write(line)
    FILE.puts(json(line))
  end

  def self.message_of(error)
    error && "#{error.class}: #{error.message}"
  end

  # Takes strut out of the environment, so that a runner which the tests start reports nothing.
  File.read(File.join(__dir__, 'additions.json'), encoding: 'UTF-8').scan(ADDITION) do |name, quoted, separator|
    item = quoted[1...-1].gsub(/\\(.)/, '\1')
    rest = ENV.fetch(name, '').gsub(item + separator, '').gsub(separator + item, '')
    ENV[name] = rest.empty? || rest == item ? nil : rest
  end
  write(started: 'RSpec')

  def example_finished(example)
    result = example.execution_result
    # An example without a description is named after its last matcher, or else its line.
    own = example.metadata[:description_args].empty? ? "example #{example.metadata[:scoped_id][/\d+\z/]}" : example.description
    name = [*example.example_group.parent_groups.reverse.map(&:description), own].join(' > ')
    file = File.expand_path(example.metadata[:rerun_file_path])
    outcome = result.status == :pending ? :skipped : result.status
    StrutReport.write(result: { file: file, name: name, outcome: outcome, message: StrutReport.message_of(result.exception) })
    super
  end

  def notify_non_example_exception(error, context)
    loading = context[/while loading (.*?\.rb|[^.\s]+)/, 1]
    file = loading && [loading, "spec/#{loading}.rb"].map { |path| File.expand_path(path) }.find { |path| File.file?(path) }
    StrutReport.write(result: { file: file, outcome: :failed, message: StrutReport.message_of(error), loadError: loading && true })
    super
  end

  def close
    StrutReport.write(ended: true, stoppedEarly: RSpec.world.wants_to_quit ? true : false)
    super
  end
end

RSpec::Core::Reporter.prepend(StrutReport)
