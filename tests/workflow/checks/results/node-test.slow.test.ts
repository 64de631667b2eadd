import { delimiter, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { messageOf, project, rows, runTests } from './running-tests.ts';

const IMPORTS = "import assert from 'node:assert';\nimport { before, describe, test } from 'node:test';\n";
const NODES = [process.execPath, ...(process.env.OTHER_NODES?.split(delimiter) ?? [])].filter(Boolean);

test.for(NODES)('node:test gives each test, under %s', async (node) => {
  const s = project({
    'src/cart.mjs': 'export const total = 1;',
    'test/a.test.mjs': `${IMPORTS}
      describe('cart', () => {
        test('adds', () => {});
        test('adds', () => assert.fail('no sum in ' + import.meta.url));
        test.skip('later', () => {});
        test('soon', { todo: true }, () => assert.fail());
      });
      describe('hooked', () => { before(() => assert.fail('no database')); test('waits', () => {}); });
      test('parent', async (t) => { await t.test('child', () => assert.fail()); });`,
    'test/export.test.mjs': "import { tax } from '../src/cart.mjs';",
    'test/module.test.cjs': "require('../src/tax.cjs');",
    'test/package.test.mjs': "import 'left-pad';",
    'test/syntax.test.mjs': 'test(;',
    'test/late.test.mjs': `${IMPORTS} test('ends', () => { process.on('exit', () => { process.exitCode = 3; }); });`,
  });
  const run = await runTests(s, 'node --test', { PATH: `${dirname(node)}:${process.env.PATH}` });
  expect(rows(run)).toEqual([
    'test/a.test.mjs | cart > adds | failed',
    'test/a.test.mjs | cart > adds | passed',
    'test/a.test.mjs | cart > later | skipped',
    'test/a.test.mjs | cart > soon | skipped',
    'test/a.test.mjs | hooked > waits | failed',
    'test/a.test.mjs | hooked | failed',
    'test/a.test.mjs | parent > child | failed',
    'test/export.test.mjs | test/export.test.mjs | missing-code',
    'test/late.test.mjs | ends | passed',
    'test/late.test.mjs | test/late.test.mjs | failed',
    'test/module.test.cjs | test/module.test.cjs | missing-code',
    'test/package.test.mjs | test/package.test.mjs | other',
    'test/syntax.test.mjs | test/syntax.test.mjs | other',
  ]);
  expect(run.tests?.map(({ message }) => message)).toContain('AssertionError: no sum in test/a.test.mjs');
  expect(messageOf(run, 'hooked')).toBe('AssertionError: no database');
  expect(run.exitCode).toBe(1);
});
