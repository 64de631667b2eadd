# Writes RSpec's results for strut, in the format of report-format.ts. A formatter would replace the default one.
# This loads no gem, not even json, whose version Bundler may not have chosen yet.
module StrutReport
  ESCAPED = /["\\\x00-\x1f]/.freeze
  ADDITION = /"(\w+)":\{"item":(".*?"),"separator":"(.)"\}/.freeze
  FILE = File.open(File.join(__dir__, 'reports', "#{(Time.now.to_f * 1000).to_i}-#{Process.pid}"), 'a')
  FILE.sync = true
  FOCUS = File.read(File.join(__dir__, 'focus.json'), encoding: 'UTF-8')
  SELECTED = FOCUS[/"files":\[(.*)\]/, 1]&.scan(/"((?:\\.|[^"\\])*)"/)&.map { |(path)| path.gsub(/\\(.)/, '\1') }

  def self.selected?(path)
    SELECTED.nil? || !File.exist?(path) || SELECTED.include?(File.realpath(path))
  end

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
    return super if file&.end_with?('_spec.rb') && !StrutReport.selected?(file)

    StrutReport.write(result: { file: file, outcome: :failed, message: StrutReport.message_of(error), loadError: loading && true })
    super
  end

  def close
    StrutReport.write(ended: true, stoppedEarly: RSpec.world.wants_to_quit ? true : false)
    super
  end
end

RSpec::Core::Reporter.prepend(StrutReport)

# A focused run. Every file is still loaded, as one that is not selected may hold shared examples or a `fit`.
unless StrutReport::FOCUS == 'null'
  RSpec::Core::Configuration.prepend(Module.new do
    def fail_fast
      false
    end

    def load_spec_files
      super
      RSpec.world.wants_to_quit = false
    end
  end)

  RSpec::Core::Runner.prepend(Module.new do
    def run_specs(groups)
      super(groups.select { |group| StrutReport.selected?(group.metadata[:rerun_file_path]) })
      0
    end
  end)
end
