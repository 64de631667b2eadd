import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../../../src/shared/files.ts';
import { messageOf, projectWith, rows, runTests } from './running-tests.ts';

const NESTED = {
  'inner/check.js': "require('node:test')('inner', () => {});",
  'nested.cjs': `module.exports = () => {
    if (process.env.NODE_OPTIONS) throw new Error('strut shows in the environment');
    require('node:child_process').execSync('node --test inner/check.js');
  };`,
};

test('Vitest gives each test, beside its configured reporters', async (context) => {
  const s = await projectWith(context, 'vitest', {
    ...NESTED,
    'vitest.config.mjs': `export default { cacheDir: '.cache', test: { globals: true, fileParallelism: false,
      reporters: ['verbose', 'junit'], outputFile: 'own.xml' } };`,
    'a.test.js': `import nested from './nested.cjs';
      let tries = 0;
      describe('cart', () => {
        test('adds', () => {});
        test('adds', () => expect(1).toBe(2));
        test('retries', { retry: 1 }, () => expect(++tries).toBe(2));
        test.todo('soon');
        test.fails('is known', () => expect(1).toBe(2));
      });
      test('nests', () => nested());
      test('leaks', async () => { Promise.reject(new Error('stray')); await new Promise((done) => setTimeout(done, 20)); });`,
    'hook.test.js':
      "describe('db', () => { afterAll(() => { throw new Error('no cleanup'); }); test('reads', () => {}); });",
    'module.test.js': "import './src/tax.js';",
    'package.test.js': "import 'left-pad';",
    'syntax.test.js': 'test(;',
  });
  const run = await runTests(s, 'vitest');
  expect(rows(run)).toEqual([
    'a.test.js | cart > adds | failed',
    'a.test.js | cart > adds | passed',
    'a.test.js | cart > is known | skipped',
    'a.test.js | cart > retries | passed',
    'a.test.js | cart > soon | skipped',
    'a.test.js | leaks | passed',
    'a.test.js | nests | passed',
    'a.test.js | unhandled error | failed',
    'hook.test.js | db > reads | passed',
    'hook.test.js | db | failed',
    'module.test.js | module.test.js | missing-code',
    'package.test.js | package.test.js | other',
    'syntax.test.js | syntax.test.js | other',
  ]);
  expect(messageOf(run, 'db')).toBe('Error: no cleanup');
  expect(readText(join(s.dir, 'own.xml'))).toContain('retries');
  expect(run.stoppedEarly).toBeUndefined();
  expect((await runTests(s, 'vitest watch --bail 1 a.test')).stoppedEarly).toBe(true);
  expect((await runTests(s, 'vitest absent')).tests).toEqual([]);
});

test('Vitest with only a reporter of its own', async (context) => {
  const s = await projectWith(context, 'vitest', {
    'vitest.config.mjs': "export default { cacheDir: '.cache', test: { globals: true, reporters: [{}] } };",
    'a.test.js': "test('adds', () => {});",
  });
  expect(rows(await runTests(s, 'vitest'))).toEqual(['a.test.js | adds | passed']);
});

test('Jest gives each test, beside its configured reporters', async (context) => {
  const s = await projectWith(context, 'jest', {
    ...NESTED,
    'package.json': JSON.stringify({
      jest: { cacheDirectory: '.cache', workerThreads: true, reporters: ['default', './own.js'] },
    }),
    'own.js': "module.exports = class { onRunComplete() { require('fs').writeFileSync('own.txt', 'ran'); } };",
    'a.test.js': `jest.retryTimes(1);
      let tries = 0;
      describe('cart', () => {
        test('adds', () => { throw new Error('no sum'); });
        test('retries', () => expect(++tries).toBe(2));
        test.todo('soon');
      });
      test('nests', () => require('./nested.cjs')());`,
    'hook.test.js': "afterAll(() => { throw new Error('no cleanup'); }); test('reads', () => {});",
    'module.test.js': "require('./src/tax.js');",
    'package.test.js': "require('left-pad');",
    'syntax.test.js': 'test(;',
  });
  const run = await runTests(s, 'jest --maxWorkers 2');
  expect(rows(run)).toEqual([
    'a.test.js | cart > adds | failed',
    'a.test.js | cart > retries | passed',
    'a.test.js | cart > soon | skipped',
    'a.test.js | nests | passed',
    'hook.test.js | hook.test.js | failed',
    'hook.test.js | reads | passed',
    'module.test.js | module.test.js | missing-code',
    'package.test.js | package.test.js | other',
    'syntax.test.js | syntax.test.js | other',
  ]);
  expect(messageOf(run, 'cart > adds')).toBe('Error: no sum');
  expect(messageOf(run, 'syntax.test.js')).toMatch(/^SyntaxError: syntax.test.js/);
  expect(readText(join(s.dir, 'own.txt'))).toBe('ran');
  expect(run.stoppedEarly).toBeUndefined();
  expect((await runTests(s, 'jest -i --bail --watchAll')).stoppedEarly).toBe(true);
  expect((await runTests(s, 'jest absent')).tests).toEqual([]);
  s.repo.put({ 'exit.test.js': "test('exits', () => process.exit(0));" });
  expect(rows(await runTests(s, 'jest -i exit'))).toEqual(['- | outside any test | failed']);
});

test.for(['mocha --exit', 'mocha --parallel --jobs 2'])('%s gives each test', async (command, context) => {
  const s = await projectWith(context, 'mocha', {
    ...NESTED,
    'test/a.js': `let tries = 0;
      describe('cart', function () {
        this.retries(1).timeout(0);
        it('adds', () => { throw new Error('no sum'); });
        it('retries', () => { if (++tries < 2) throw new Error(); });
        it('soon');
        it('nests', () => require('../nested.cjs')());
      });
      describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });`,
  });
  const run = await runTests(s, command);
  expect(rows(run)).toEqual([
    'test/a.js | cart > adds | failed',
    'test/a.js | cart > nests | passed',
    'test/a.js | cart > retries | passed',
    'test/a.js | cart > soon | skipped',
    'test/a.js | db > "before all" hook for "reads" | failed',
  ]);
  expect(run.tail).toContain('2 passing');
  s.repo.put({ 'test/b.mjs': "import '../src/tax.js';" });
  expect(rows(await runTests(s, command))).toContain('test/b.mjs | test/b.mjs | missing-code');
});
