import { chmodSync, existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { Scene } from '../../../support/scene.ts';
import { GO_ENV, needs } from '../toolchain.ts';
import { project, projectWith, rows, runTests } from './running-tests.ts';

const NODES = [process.execPath, ...(process.env.OTHER_NODES?.split(delimiter) ?? [])].filter(Boolean);
const NODE_TEST = "const { describe, test } = require('node:test');\n";
/** Leaves the file `ran` behind, to show that code ran which should not have. */
const MARK = "require('node:fs').writeFileSync('ran', '');";
const FAILS = "() => { throw new Error('no'); }";

const has = (s: Scene, path: string) => existsSync(join(s.dir, path));

/** Runs the command with `focus`, which must make it exit with 0. */
async function focused(s: Scene, command: string, files?: string[], env = {}) {
  const run = await runTests(s, command, env, { focus: { files } });
  expect(run.exitCode, run.tail).toBe(0);
  return run;
}

test.for(NODES)('node:test runs only the selected files, under %s', async (node) => {
  const s = project({
    'test/a.test.js': `${NODE_TEST} test('fails', ${FAILS}); test('passes', () => {}); test('other', () => {});
      describe('passes later', { todo: true }, () => { test('passes', () => {}); });`,
    'test/b.test.js': MARK,
    'test/empty.test.js': '',
    'unused/c.test.js': MARK,
  });
  const command = "node --test --test-name-pattern='fails|passes' test/*.js";
  const files = ['test/a.test.js', 'test/empty.test.js', 'unused/c.test.js'];
  const run = await focused(s, command, files, { PATH: `${dirname(node)}:${process.env.PATH}` });
  expect(rows(run)?.filter((row) => !row.endsWith('skipped'))).toEqual([
    'test/a.test.js | fails | failed',
    'test/a.test.js | passes | passed',
    'test/empty.test.js | test/empty.test.js | passed',
  ]);
  expect(has(s, 'ran')).toBe(false);
});

test('Vitest runs the selected files of its projects, without bail, coverage or type tests', async (context) => {
  const s = await projectWith(context, 'vitest', {
    'vitest.config.mjs': `const project = (name) => ({ test: { name, globals: true, include: [name + '/*.test.js'], bail: 1 } });
      export default { test: { projects: [project('one'), project('two')], maxWorkers: 1,
        coverage: { enabled: true, provider: 'custom', customProviderModule: './coverage.mjs' } } };`,
    'coverage.mjs': `export default { startCoverage() { throw new Error('measured'); }, getProvider: () => ({
      initialize(vitest) { this.options = vitest.config.coverage; }, resolveOptions() { return this.options; }, clean() {} }) };`,
    'one/a.test.js': `test('fails', ${FAILS}); test('passes', () => {}); test.fails('known', ${FAILS}); test('left', () => {});`,
    'one/a.test-d.ts': '',
    'two/b.test.js': MARK,
    'unused/c.test.js': MARK,
  });
  const files = ['one/a.test.js', 'one/a.test-d.ts', 'unused/c.test.js'];
  expect(rows(await focused(s, "vitest --typecheck -t 's$|known' && vitest two", files))).toEqual([
    'one/a.test.js | fails | failed',
    'one/a.test.js | known | skipped',
    'one/a.test.js | left | skipped',
    'one/a.test.js | passes | passed',
  ]);
  expect(has(s, 'ran')).toBe(false);
});

test('Jest runs the selected files, without bail or a coverage threshold', async (context) => {
  const jest = {
    bail: 1,
    transform: {},
    testPathIgnorePatterns: ['unused'],
    coverageThreshold: { global: { lines: 100 } },
  };
  const s = await projectWith(context, 'jest', {
    'package.json': JSON.stringify({ jest }),
    'a.test.js': `test('fails', ${FAILS}); test.failing('known', ${FAILS}); test.todo('later');`,
    'b.test.js': `test.only('fails', ${FAILS}); test('left', () => {});`,
    'c.test.js': MARK,
    'unused.test.js': MARK,
  });
  const run = await focused(s, 'jest -i --coverage && jest c.test', ['a.test.js', 'b.test.js', 'unused.test.js']);
  expect(rows(run)).toEqual([
    'a.test.js | fails | failed',
    'a.test.js | known | skipped',
    'a.test.js | later | skipped',
    'b.test.js | fails | failed',
    'b.test.js | left | skipped',
  ]);
  expect([has(s, 'ran'), has(s, 'coverage'), run.stoppedEarly]).toEqual([false, false, undefined]);
});

test('Mocha keeps the setup and the `.only` of other files, and goes on after a file that does not load', async (context) => {
  const s = await projectWith(context, 'mocha', {
    'test/a.js': "describe('broken', () => { it('early', () => {}); require('../tax.js'); });",
    'test/b.js': `describe('b', () => { it('fails', ${FAILS}); it('passes', () => prepared); });`,
    'test/c.js': `before(() => { global.prepared = true; }); it('other', () => { ${MARK} });`,
    'only.js': `it.only('alone', () => { ${MARK} });`,
  });
  expect(rows(await focused(s, 'mocha --bail && mocha nothing', ['test/a.js', 'test/b.js']))).toEqual([
    'test/a.js | test/a.js | missing-code',
    'test/b.js | b > fails | failed',
    'test/b.js | b > passes | passed',
  ]);
  expect(rows(await focused(s, 'mocha test/b.js only.js', ['test/b.js']))).toEqual([]);
  expect(has(s, 'ran')).toBe(false);
});

test('a workspace goes on after a failing package, and starts no runner where nothing is selected', async (context) => {
  const manifest = (name: string, script: string) => JSON.stringify({ name, scripts: { test: script } });
  const s = await projectWith(context, 'vitest', {
    'package.json': '{ "workspaces": ["a", "b"] }',
    'a/package.json': manifest('a', 'biome check && node --test'),
    'a/a.test.js': `${NODE_TEST} test('fails', ${FAILS});`,
    'b/package.json': manifest('b', 'vitest'),
    'b/vitest.config.js': 'not a configuration',
  });
  expect(rows(await focused(s, 'npm test --workspaces', ['a/a.test.js']))).toEqual(['a/a.test.js | fails | failed']);
});

test('pytest runs the selected files, whatever the command names', async (context) => {
  const env = await needs(
    context,
    'python',
    'python3 -m pytest --version',
    {},
    { PATH: `/usr/bin:${process.env.PATH}` },
  );
  const s = project({
    'tests/test_a.py': `import pytest
def test_fails(): assert False
def test_passes(): pass
def test_left(): pass
@pytest.mark.xfail
def test_known(): pass\n`,
    'tests/test_0.py': 'raise ValueError()\n',
    'tests/test_b.py': "open('ran', 'w')\n",
    'named/test_c.py': "open('ran', 'w')\n",
    'unused/test_d.py': "open('ran', 'w')\n",
    'broken/conftest.py': 'raise ValueError()\n',
  });
  const commands = ['-x tests named/test_c.py::test_c -k "not left"', 'named', 'broken'];
  const command = ['python3 -m mypy .', ...commands.map((args) => `python3 -m pytest ${args}`)].join(' && ');
  expect(rows(await focused(s, command, ['tests/test_a.py', 'tests/test_0.py', 'unused/test_d.py'], env))).toEqual([
    'broken/conftest.py | broken/conftest.py | other',
    'tests/test_0.py | tests/test_0.py | other',
    'tests/test_a.py | test_fails | failed',
    'tests/test_a.py | test_known | skipped',
    'tests/test_a.py | test_passes | passed',
  ]);
  expect(has(s, 'ran')).toBe(false);
});

test('RSpec runs the selected files, past a failure and a file that does not load', async (context) => {
  await needs(context, 'rspec', 'rspec --version');
  const s = project({
    'spec/a_spec.rb': "describe('a') { it('fails') { raise 'no' }; it('passes') {} }",
    'spec/b_spec.rb': "describe('b') { it('other') { File.write('ran', '') } }",
    'spec/c_spec.rb': "raise 'broken'",
  });
  expect(rows(await focused(s, 'rspec --fail-fast', ['spec/a_spec.rb']))).toEqual([
    'spec/a_spec.rb | a > fails | failed',
    'spec/a_spec.rb | a > passes | passed',
  ]);
  expect(has(s, 'ran')).toBe(false);
});

const GO_MODULE = { 'go.mod': 'module example.com/shop\n\ngo 1.21\n' };
const goTests = (tests: Record<string, string>, imports = '') =>
  [
    `package shop\nimport ("testing"; ${imports})`,
    ...Object.entries(tests).map(([name, body]) => `func Test${name}(t *testing.T) { ${body} }\n`),
  ].join('\n');

test("Go runs the selected files' tests, within the command's own -run and -skip", async (context) => {
  await needs(context, 'go', 'go version');
  const s = project({
    ...GO_MODULE,
    'cart/a_test.go': goTests({ A: 't.Errorf("%d", "vet")', Ä: '', Skipped: '', Unmatched: '' }),
    'cart/b_test.go': goTests({ B: '' }),
    'tax/a_test.go': goTests({ A: '' }),
    'tax/b_test.go': goTests({ B: '' }),
    'other/a_test.go': 'not Go',
  });
  const command = "go vet ./... && gofmt -l . && go test -failfast -run 'Test[AÄBS]' ./... -skip Skipped -cover";
  expect(rows(await focused(s, command, ['cart/a_test.go', 'tax/b_test.go'], GO_ENV))).toEqual([
    'cart/a_test.go | TestA | failed',
    'cart/a_test.go | TestÄ | passed',
    'tax/b_test.go | TestB | passed',
  ]);
  expect(rows(await focused(s, 'go test ./tax', ['cart/a_test.go'], GO_ENV))).toEqual([]);
});

test('Go gives a result to the tests that a crash kept from running', async (context) => {
  await needs(context, 'go', 'go version');
  const table =
    't.Run("a", func(*testing.T) {}); t.Run("b (1)", func(*testing.T) { panic(1) }); t.Run("c", func(*testing.T) {})';
  const tests = { Waits: 't.Parallel()', First: '', Panics: 'panic(1)', Table: table, Exits: 'os.Exit(1)', Last: '' };
  const s = project({ ...GO_MODULE, 'a_test.go': goTests(tests, '"os"') });
  const run = await focused(s, 'go test', undefined, GO_ENV);
  expect(rows(run)).toEqual([
    'a_test.go | TestExits | failed',
    'a_test.go | TestFirst | passed',
    'a_test.go | TestLast | passed',
    'a_test.go | TestPanics | failed',
    'a_test.go | TestTable/a | passed',
    'a_test.go | TestTable/b_(1) | failed',
    'a_test.go | TestTable/c | passed',
    'a_test.go | TestWaits | passed',
  ]);
  expect(run.stoppedEarly).toBeUndefined();
});

test('Go does not reuse a result after a change that only a child process sees', async (context) => {
  await needs(context, 'go', 'go version');
  const body = 'if exec.Command("sh", "tool.sh").Run() != nil { t.Fail() }';
  const s = project({ ...GO_MODULE, 'a_test.go': goTests({ A: body }, '"os/exec"'), 'tool.sh': 'true' });
  const run = await focused(s, 'go test ./... && echo false > tool.sh && go test ./...', undefined, GO_ENV);
  expect(run.tests?.map(({ outcome }) => outcome)).toEqual(['passed', 'failed']);
});

test('tsc is skipped if it emits nothing, and otherwise emits despite type errors', async (context) => {
  const s = await projectWith(context, 'typescript', {
    'a.ts': "export const total: number = 'none';",
    'base.json': '{ "compilerOptions": { "noEmit": true, /* only types */ }, }',
    'tsconfig.json': '{ "extends": "./base", "files": ["missing.ts"] }',
    'all.json': '{ "files": [], "references": [{ "path": "." }] }',
    'emit.json': '{ "compilerOptions": { "outDir": "out", "noEmitOnError": true, "types": [] }, "files": ["a.ts"] }',
  });
  const checks = await focused(s, 'tsc && tsc -b all.json && node_modules/.bin/tsc -p emit.json --noEmit');
  expect([checks.tail.trim(), has(s, 'out')]).toEqual(['', false]);
  await focused(s, 'tsc -p emit.json && rm out/a.js && node_modules/.bin/tsc -b emit.json && rm out/a.js');
});

test("a checker still runs if a test starts it, if its output is used, or if it is the project's own", async () => {
  const checker = '#!/bin/sh\necho "ran $*"; exit 1\n';
  const programs = {
    '.venv/bin/ruff': checker,
    '.venv/bin/uv': checker,
    '.venv/bin/black': checker,
    'node_modules/eslint/bin/eslint.js': "#!/usr/bin/env node\nconsole.log('ran eslint'); process.exit(1);",
  };
  const starts =
    "require('node:assert').throws(() => require('node:child_process').execSync('ruff check || node_modules/eslint/bin/eslint.js'));";
  const s = project({
    ...programs,
    'src/black/__init__.py': '',
    'a.test.js': `${NODE_TEST} test('lints', () => { ${starts} });`,
    'test/plain.js': starts,
  });
  for (const path of Object.keys(programs)) chmodSync(join(s.dir, path), 0o755);
  const skipped = 'ruff check . && uv run --with x mypy . && node_modules/eslint/bin/eslint.js .';
  const run = await focused(s, `${skipped} && node --test a.test.js && node test/plain.js`);
  expect(rows(run)).toEqual(['a.test.js | lints | passed']);
  const kept = await focused(s, 'black own || ruff format - || uv run --with ruff pytest || true');
  expect(kept.tail.trim()).toBe('ran own\nran format -\nran run --with ruff pytest');
  expect((await runTests(s, skipped)).exitCode).toBe(1);
});
