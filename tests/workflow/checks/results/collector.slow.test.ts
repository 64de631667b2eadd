import { expect, test } from 'vitest';
import { walkFiles } from '../../../../src/shared/files.ts';
import { nodeTest } from '../checking.ts';
import { needs } from '../toolchain.ts';
import { project, projectWith, rows, runTests } from './running-tests.ts';

const scripts = (all: object, more = {}) => JSON.stringify({ scripts: all, ...more });
const TESTS = { 'a.test.mjs': nodeTest('adds', true) };
const PASSED = ['a.test.mjs | adds | passed'];
/** As cross-env does. */
const REPLACES_OPTIONS =
  "require('child_process').spawn(process.execPath, ['--test'], { env: { ...process.env, NODE_OPTIONS: '' } });";

test.for([
  'npm test',
  'make test',
  'NODE_OPTIONS=--no-warnings node --test',
  'node replace.cjs',
  'node a.test.mjs',
  'node --test --test-reporter dot',
])('results come through `%s`, which leaves nothing in the project', async (command) => {
  const s = project({
    ...TESTS,
    'package.json': scripts({ test: 'npm run unit', unit: 'node --test' }),
    Makefile: 'test:\n\tnpm test\n',
    'replace.cjs': REPLACES_OPTIONS,
  });
  const before = [...walkFiles(s.dir)];
  expect(rows(await runTests(s, command))).toEqual(PASSED);
  expect([...walkFiles(s.dir)]).toEqual(before);
});

test("a workspace's files are named from the root", async () => {
  const member = (name: string) => ({
    [`${name}/package.json`]: scripts({ test: 'node --test' }, { name }),
    [`${name}/a.test.mjs`]: nodeTest('adds', name === 'tax'),
  });
  const s = project({ 'package.json': scripts({}, { workspaces: ['*'] }), ...member('cart'), ...member('tax') });
  expect(rows(await runTests(s, 'npm test --workspaces'))).toEqual([
    'cart/a.test.mjs | adds | failed',
    'tax/a.test.mjs | adds | passed',
  ]);
});

test.for([
  ['false && node --test', []],
  ['npm test', []],
  ['make test', []],
  ['node --test && false', PASSED],
  ['false', undefined],
  ['true', undefined],
] as const)('`%s` gives %j', async ([command, expected]) => {
  const s = project({
    ...TESTS,
    'package.json': scripts({ pretest: 'false', test: 'npm run unit', unit: 'vitest' }),
    Makefile: 'test: lint unit\nlint:\n\tfalse\nunit:\n\tpytest\n',
  });
  expect(rows(await runTests(s, command))).toEqual(expected);
});

test('a second runner that strut cannot read is noted', async () => {
  const s = project({ ...TESTS, 'node_modules/ava/cli.js': "require('child_process').execSync('node --test');" });
  const run = await runTests(s, 'ava() { node node_modules/ava/cli.js; }; node --test && ava');
  expect([rows(run), run.hasUnknownRunner]).toEqual([PASSED, true]);
});

test('no secret stays in a name or a message', async () => {
  const token = ['ghp', 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'].join('_');
  const s = project({
    'a.test.mjs': `import test from 'node:test';
      test('takes ${token}', () => { throw new Error('\\x1b[31m' + process.env.DB_PASSWORD + ' ' + 'x'.repeat(280) + ' ${token}'); });`,
  });
  const { tests } = await runTests(s, 'node --test', { DB_PASSWORD: 'correct horse' });
  expect(tests).toEqual([
    {
      file: 'a.test.mjs',
      name: 'takes [masked]',
      outcome: 'failed',
      message: `Error: [masked] ${'x'.repeat(280)} [ma`,
    },
  ]);
});

test.for(["process.kill(process.pid, 'SIGKILL')", 'process.exit(1)'])(
  'a runner that ends by %s leaves a failure',
  async (end) => {
    const run = await runTests(project({}), `node -e "require('node:test')('ends', () => ${end})"`);
    expect([rows(run), run.stoppedEarly]).toEqual([['- | outside any test | failed'], true]);
  },
);

test('a copy gives the same results as the project', async () => {
  const files = {
    'a.test.mjs': "import './tax.mjs';",
    'b.test.cjs': "require('node:test')(__filename, () => { throw Error(process.cwd()); });",
  };
  const [s, copy] = [project(files), project(files)];
  const { tests } = await runTests(s, 'node --test', {}, { copy: { root: copy.dir, env: copy.agentEnv } });
  expect(tests).toEqual((await runTests(s, 'node --test')).tests);
  expect(tests?.map(({ name, message }) => `${name} ${message}`)).toEqual([
    "a.test.mjs Error [ERR_MODULE_NOT_FOUND]: Cannot find module 'tax.mjs' imported from a.test.mjs",
    'b.test.cjs Error: .',
  ]);
});

test('mypy in front of the runner reports missing code, and nothing else', async (context) => {
  await needs(context, 'mypy', 'mypy --version');
  const s = project({
    'shop/__init__.py': '',
    'test_module.py': 'import shop.tax',
    'test_name.py': 'from shop import total',
    'test_package.py': 'import left_pad',
    'test_type.py': "count: int = ''",
  });
  expect(rows(await runTests(s, 'mypy . && pytest'))).toEqual([
    'test_module.py | test_module.py | missing-code',
    'test_name.py | test_name.py | missing-code',
  ]);
});

test('tsc in front of the runner reports missing code, and nothing else', async (context) => {
  const s = await projectWith(context, 'typescript', {
    'tsconfig.json': '{ "compilerOptions": { "noEmit": true, "types": [], "paths": { "@shop/*": ["./*"] } } }',
    'cart.ts': 'export const total = () => 1;',
    'alias.test.ts': "export { tax } from '@shop/tax';",
    'export.test.ts': "export { tax } from './cart';",
    'package.test.ts': "export { pad } from 'left-pad';",
    'signature.test.ts': "import { total } from './cart';\ntotal(2);",
    'type.test.ts': "export const count: number = '';",
  });
  const expected = ['alias', 'export', 'signature'].map((it) => `${it}.test.ts | ${it}.test.ts | missing-code`);
  for (const flags of ['', '--pretty']) expect(rows(await runTests(s, `tsc ${flags} && vitest`))).toEqual(expected);
});

test('ESLint in front of the runner reports missing code, and nothing else', async (context) => {
  const s = await projectWith(context, 'typescript-eslint', {
    'tsconfig.json': '{}',
    'eslint.config.mjs': `import ts from 'typescript-eslint';
      export default [{ ...ts.configs.base, files: ['*.ts'],
        languageOptions: { parser: ts.parser, parserOptions: { projectService: true } },
        rules: { 'no-debugger': 2, '@typescript-eslint/no-unsafe-call': 2 } }];`,
    'lint.test.ts': 'debugger;',
    'missing.test.ts': "import { tax } from './tax';\ntax();",
  });
  expect(rows(await runTests(s, 'eslint && vitest'))).toEqual(['missing.test.ts | missing.test.ts | missing-code']);
});
