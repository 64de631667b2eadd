import type { Stack, StackRule } from '../../../project/policy/checks-schema.ts';

const gem = (tool: string, args: string, when: StackRule['when']): StackRule => ({
  run: `{runner} ${tool} ${args}`,
  probe: `{runner} ${tool} --version`,
  when,
});

const RUBOCOP = { '.rubocop.yml': true, Gemfile: String.raw`^\s*gem\W+rubocop` } as const;

export const rubyStack: Stack = {
  manifests: ['Gemfile', '*.gemspec', 'Rakefile'],
  runners: [{ run: 'bundle exec', when: { Gemfile: true } }],
  checks: {
    fmt: [gem('rubocop', '--only Layout', RUBOCOP)],
    lint: [gem('standardrb', '--no-fix', { '.standard.yml': true }), gem('rubocop', '', RUBOCOP)],
    typecheck: [gem('steep', 'check', { Steepfile: true })],
    test: [
      gem('rspec', '', { '**/*_spec.rb': true }),
      gem('rake', 'test', { Rakefile: String.raw`TestTask|task\W+test\b|load_tasks` }),
    ],
    securityscan: [
      gem('brakeman', '--no-pager', { Gemfile: String.raw`^\s*gem\W+brakeman` }),
      gem('bundler-audit', 'check', { Gemfile: String.raw`^\s*gem\W+bundler-audit` }),
    ],
  },
  format: [
    { ...gem('rubocop', '--fix-layout --force-exclusion --fail-level F {file}', RUBOCOP), files: ['*.{rb,rake}'] },
  ],
};
