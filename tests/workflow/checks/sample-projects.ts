// A small project for each toolchain, none of which needs the network.
import type { CheckKind } from '../../../src/project/policy/checks-schema.ts';
import type { Files } from '../../support/repo.ts';
import { CARGO_ENV, GO_ENV } from './toolchain.ts';

export interface Sample {
  /** A shell command that succeeds where the toolchain is installed. */
  needs: string;
  /** Every verb that applies passes on these files. */
  files: Files;
  /** A change that fails each verb. That of `test` adds a failing test. */
  breaks: Partial<Record<CheckKind, Files>>;
  /** A file as written, and as the formatter leaves it. */
  formats?: [path: string, before: string, after: string];
  env?: Record<string, string>;
}

const jsTest = (sum: number) => `require("node:assert").equal(1 + 1, ${sum});\n`;

const javascript = (manager: string, lockfile: Files): Sample => ({
  needs: `${manager} --version`,
  files: {
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ license: 'MIT', scripts: { test: 'node --test', lint: 'node --check a.js' } }),
    'a.js': '',
    'test/a.test.js': jsTest(2),
    ...lockfile,
  },
  breaks: { lint: { 'a.js': '(' }, test: { 'test/b.test.js': jsTest(3) } },
});

const PNPM_LOCK = `lockfileVersion: '9.0'

settings:
  autoInstallPeers: true
  excludeLinksFromLockfile: false

importers:

  .: {}
`;

const pyTest = (sum: number) => `def test_sum():\n    total = 1 + 1\n    assert total == ${sum}\n`;
const goTest = (name: string, body: string) =>
  `package main\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {${body}}\n`;
const rustLib = (code: string, sum = 2) =>
  `${code}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn sums() {\n        assert_eq!(super::two(), ${sum});\n    }\n}\n`;
const TWO = 'pub fn two() -> u8 {\n    2\n}';

const javaTest = (name: string, sum: number) => ({
  [`src/test/java/${name}Test.java`]: `public class ${name}Test { @org.junit.Test public void sums() { org.junit.Assert.assertEquals(${sum}, 1 + 1); } }`,
});
const JAVA = { 'src/main/java/A.java': 'class A {}', ...javaTest('A', 2) };
const JAVA_BREAKS = { test: javaTest('B', 3), build: { 'src/main/java/A.java': 'class' } };
const DEBIAN_MAVEN = '/usr/share/maven-repo';
const plugins = Object.entries({ resources: '3.3.0', compiler: '3.10.1', surefire: '2.22.3', jar: '3.3.0' });

const minitest = (name: string, sum: number) =>
  `require 'minitest/autorun'\nclass ${name} < Minitest::Test\n  def test_sum\n    assert_equal ${sum}, 1 + 1\n  end\nend\n`;
const rspec = (sum: number) => `RSpec.describe('sum') { it('is ${sum}') { expect(1 + 1).to eq(${sum}) } }\n`;

export const SAMPLES: Record<string, Sample> = {
  npm: javascript('npm', {}),
  pnpm: javascript('pnpm', { 'pnpm-lock.yaml': PNPM_LOCK }),
  yarn: javascript('yarn', { 'yarn.lock': '' }),
  bun: javascript('bun', { 'bun.lock': '{ "lockfileVersion": 1, "workspaces": { "": {} }, "packages": {} }' }),
  prettier: {
    needs: 'prettier --version',
    files: { 'package.json': '{}\n', '.prettierrc': '{}\n' },
    breaks: { fmt: { 'a.js': 'a  =1' } },
    formats: ['src/a b.js', 'a  =1', 'a = 1;\n'],
  },
  python: {
    needs: 'python3 -m pytest --version',
    files: { 'pyproject.toml': '', 'tests/test_a.py': pyTest(2) },
    breaks: { test: { 'tests/test_b.py': pyTest(3) } },
  },
  'ruff and mypy': {
    needs: 'ruff --version && mypy --version',
    files: { 'pyproject.toml': '[tool.ruff]\n[tool.mypy]\n', 'a.py': 'a = 1\n' },
    breaks: { fmt: { 'a.py': 'a=1' }, lint: { 'a.py': 'import os\n' }, typecheck: { 'a.py': 'a: str = 1\n' } },
    formats: ['b.py', 'b=1', 'b = 1\n'],
  },
  go: {
    needs: 'go version',
    env: GO_ENV,
    files: {
      'go.mod': 'module a\n\ngo 1.19\n',
      'a.go': 'package main\n\nfunc main() {}\n',
      'a_test.go': goTest('A', ''),
    },
    breaks: {
      fmt: { 'a.go': 'package main\nfunc main( ){}' },
      lint: { 'a.go': 'package main\nfunc main() { return; main() }' },
      test: { 'b_test.go': goTest('B', 't.Fail()') },
      build: { 'a.go': 'package main\nfunc main() { b() }' },
    },
    formats: ['b.go', 'package  main', 'package main\n'],
  },
  rust: {
    needs: 'cargo clippy --version && cargo fmt --version',
    env: CARGO_ENV,
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': rustLib(TWO),
    },
    breaks: {
      fmt: { 'src/lib.rs': 'pub fn a( ){}' },
      lint: { 'src/lib.rs': 'pub fn a() -> u8 { return 1; }' },
      typecheck: { 'src/lib.rs': 'pub fn a() -> u8 {}' },
      test: { 'src/lib.rs': rustLib(TWO, 3) },
      build: { 'src/lib.rs': 'fn' },
    },
    formats: ['src/b.rs', 'fn b( ){}', 'fn b() {}\n'],
  },
  maven: {
    needs: `mvn --version && test -d ${DEBIAN_MAVEN}/org/apache/maven/plugins/maven-surefire-plugin/2.22.3`,
    files: {
      '.gitignore': 'target\n',
      '.mvn/maven.config': `--offline -Dmaven.repo.local=${DEBIAN_MAVEN}`,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>${plugins.map(([name, version]) => `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`).join('')}</plugins></build></project>`,
      ...JAVA,
    },
    breaks: JAVA_BREAKS,
  },
  gradle: {
    needs: 'command -v gradle && test -e /usr/share/java/junit4.jar',
    files: {
      '.gitignore': 'build\n.gradle\n',
      'build.gradle': `plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }`,
      ...JAVA,
    },
    breaks: JAVA_BREAKS,
  },
  // Test frameworks come only from NuGet, so here `dotnet test` runs the project's own program.
  dotnet: {
    needs: 'dotnet --version | grep ^10',
    env: { DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: 'true', DOTNET_NOLOGO: '1' },
    files: {
      '.gitignore': 'bin\nobj\n',
      'nuget.config': '<configuration><packageSources><clear/></packageSources></configuration>',
      'A.csproj': `<Project><Import Project="Sdk.props" Sdk="Microsoft.NET.Sdk"/>
        <PropertyGroup><OutputType>Exe</OutputType><IsTestProject>true</IsTestProject><TargetFramework>net10.0</TargetFramework></PropertyGroup>
        <Import Project="Sdk.targets" Sdk="Microsoft.NET.Sdk"/>
        <Target Name="VSTest" DependsOnTargets="Build"><Exec Command="dotnet $(TargetPath)"/></Target></Project>`,
      'ATests.cs': 'return 0;\n',
    },
    breaks: { fmt: { 'ATests.cs': 'return   0 ;' }, test: { 'ATests.cs': 'return 1;\n' }, build: { 'ATests.cs': '(' } },
    formats: ['ATests.cs', 'return   0 ;\n', 'return 0;\n'],
  },
  rake: {
    needs: 'rake --version && ruby -rminitest -e 1',
    files: {
      Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n",
      'test/a_test.rb': minitest('A', 2),
    },
    breaks: { test: { 'test/b_test.rb': minitest('B', 3) } },
  },
  'bundler, rspec and rubocop': {
    needs: 'bundle --version && rspec --version && rubocop --version',
    files: {
      '.gitignore': 'Gemfile.lock\n',
      '.rubocop.yml': 'AllCops: { NewCops: disable, SuggestExtensions: false }\nStyle: { Enabled: false }\n',
      Gemfile: "gem 'rspec'\ngem 'rubocop'\n",
      'spec/a_spec.rb': rspec(2),
    },
    breaks: { fmt: { 'a.rb': 'p  1\n' }, lint: { 'a.rb': 'a = 1\n' }, test: { 'spec/b_spec.rb': rspec(3) } },
    formats: ['a.rb', 'p  1', 'p 1\n'],
  },
};
