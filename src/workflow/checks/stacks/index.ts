import type { Stack, StackRule } from '../../../project/policy/checks-schema.ts';
import { nodeStack } from './node.ts';
import { pythonStack } from './python.ts';

const go: Stack = {
  manifests: ['go.mod'],
  checks: {
    // gofmt exits 0 whatever it lists.
    fmt: `gofmt -l . | awk '!/^vendor\\// { print; found = 1 } END { exit found }'`,
    lint: [{ run: 'golangci-lint run', when: { '.golangci.*': true } }, { run: 'go vet ./...' }],
    test: 'go test ./...',
    // Without -o, a lone main package leaves its binary in the project.
    build: 'go build -o /dev/null ./...',
    securityscan: [{ run: 'go tool govulncheck ./...', when: { 'go.mod': 'golang.org/x/vuln/cmd/govulncheck' } }],
  },
  format: [{ run: 'gofmt -w {file}', files: ['*.go'] }],
};

const cargo = (command: string, args: string, when?: StackRule['when']): StackRule => ({
  run: `cargo ${command} ${args}`,
  probe: ['check', 'test', 'build'].includes(command) ? 'cargo --version' : `cargo ${command} --version`,
  when,
});

const rustfmt = (edition: string, when?: StackRule['when']): StackRule => ({
  // Given a path, rustfmt would also rewrite the modules that the file declares.
  run: `text=$(rustfmt --edition ${edition} < {file}) && printf '%s\\n' "$text" > {file}`,
  files: ['*.rs'],
  when,
});

const rust: Stack = {
  manifests: ['Cargo.toml'],
  workspace: { 'Cargo.toml': String.raw`^\s*\[workspace\b` },
  checks: {
    fmt: [cargo('fmt', '--all --check')],
    lint: [cargo('clippy', '--workspace --all-targets -- -D warnings')],
    typecheck: [cargo('check', '--workspace --all-targets')],
    test: [cargo('test', '--workspace --no-fail-fast')],
    build: [cargo('build', '--workspace')],
    securityscan: [cargo('deny', 'check', { 'deny.toml': true }), cargo('audit', '', { '**/audit.toml': true })],
  },
  format: [rustfmt('2024', { 'Cargo.toml': String.raw`^edition\s*=\s*"2024"` }), rustfmt('2021')],
};

/** Goals of Maven or Gradle. With a plugin, only where the build file names it. */
const goals =
  (flags: string, buildFiles: string) =>
  (goal: string, plugin?: string): StackRule => ({
    run: `{runner} ${flags} ${goal}`,
    probe: '{runner} --version',
    when: plugin ? { [buildFiles]: plugin } : undefined,
  });

const mvn = goals('-B', 'pom.xml');

const maven: Stack = {
  manifests: ['pom.xml'],
  workspace: { 'pom.xml': '<modules>' },
  runners: [{ run: '{up}/mvnw', when: { mvnw: true } }, { run: 'mvn' }],
  checks: {
    fmt: [mvn('spotless:check', 'spotless-maven-plugin')],
    lint: [mvn('checkstyle:check', 'maven-checkstyle-plugin')],
    test: [mvn('--fail-at-end test')],
    build: [mvn('-DskipTests package')],
    securityscan: [mvn('dependency-check:check', 'dependency-check-maven')],
    e2e: [mvn('verify', 'maven-failsafe-plugin')],
  },
};

const task = goals('--no-daemon --console=plain', 'build.gradle{,.kts}');

const gradle: Stack = {
  manifests: ['{build,settings}.gradle{,.kts}'],
  workspace: { 'settings.gradle{,.kts}': true },
  runners: [{ run: '{up}/gradlew', when: { gradlew: true } }, { run: 'gradle' }],
  checks: {
    fmt: [task('spotlessCheck', 'spotless')],
    lint: [task('checkstyleMain', 'checkstyle'), task('detekt', 'detekt')],
    test: [task('--continue test')],
    build: [task('assemble')],
    securityscan: [task('dependencyCheckAnalyze', 'dependencycheck')],
    e2e: [task('e2eTest', 'e2eTest')],
  },
};

const sdk = (args: string, when?: StackRule['when']): StackRule[] => [
  { run: `dotnet ${args}`, probe: 'dotnet --version', when },
];

const dotnet: Stack = {
  manifests: ['*.{sln,slnx,csproj,fsproj,vbproj}'],
  workspace: { '*.sln{,x}': true },
  checks: {
    fmt: sdk('format whitespace --folder --verify-no-changes --exclude "**/obj" "**/bin"', { '**/*.{cs,vb}': true }),
    // On a project that holds no tests, `dotnet test` does nothing and reports success.
    test: sdk('test', { '**/*.{cs,fs,vb}proj': 'Test\\.Sdk|MSTest|xunit|NUnit|TUnit|<IsTestProject>\\s*true' }),
    build: sdk('build'),
  },
  format: [{ run: 'dotnet format whitespace --folder --include {file}', files: ['*.{cs,vb}'] }],
};

const gem = (tool: string, args: string, when: StackRule['when']): StackRule => ({
  run: `{runner} ${tool} ${args}`,
  probe: `{runner} ${tool} --version`,
  when,
});

const RUBOCOP = { '.rubocop.yml': true, Gemfile: String.raw`^\s*gem\W+rubocop` } as const;

const ruby: Stack = {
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

export const STACKS: Record<string, Stack> = {
  node: nodeStack,
  python: pythonStack,
  go,
  rust,
  maven,
  gradle,
  dotnet,
  ruby,
};

/** Where a project's installed dependencies keep their programs. */
export const DEPENDENCY_BIN_DIRS = ['.venv/bin', 'venv/bin', 'node_modules/.bin'];

/** What tools leave behind. A plain folder need not have a .gitignore that says so. */
export const TOOL_ARTIFACTS = ['node_modules', '.venv', 'venv', '__pycache__', 'target', 'obj', '.gradle', '.DS_Store'];
