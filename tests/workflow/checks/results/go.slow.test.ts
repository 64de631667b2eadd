import { beforeEach, expect, test } from 'vitest';
import { GO_ENV as env, needs } from '../toolchain.ts';
import { messageOf, project, rows, runTests } from './running-tests.ts';

const MODULE = { 'go.mod': 'module example.com/shop\n\ngo 1.19\n' };
const goTest = (body: string, imports = '') =>
  `package shop\nimport ("testing"; ${imports})\nfunc TestA(t *testing.T) { ${body} }\n`;

beforeEach(async (context) => {
  await needs(context, 'go', 'go version');
});

test('Go gives each test with its file, also from its cache, and prints as usual', async () => {
  const s = project({
    ...MODULE,
    'cart/cart_test.go': goTest(`t.Run("adds up", func(t *testing.T) { t.Log("quiet") })
      t.Run("rounds", func(t *testing.T) { t.Error("got 3") })
      t.Run("later", func(t *testing.T) { t.Skip() })`),
    'tax/tax_test.go': goTest(''),
  });
  await runTests(s, 'go test ./...', env);
  const run = await runTests(s, 'go test ./...', env);
  expect(rows(run)).toEqual([
    'cart/cart_test.go | TestA/adds_up | passed',
    'cart/cart_test.go | TestA/later | skipped',
    'cart/cart_test.go | TestA/rounds | failed',
    'tax/tax_test.go | TestA | passed',
  ]);
  expect(messageOf(run, 'TestA/rounds')).toBe('cart_test.go: got 3');
  expect(run.tail).toMatch(/--- FAIL: TestA\/rounds .*\n +cart_test.go:4: got 3\n/);
  expect(run.tail).toContain('example.com/shop/tax\t(cached)');
  expect(run.tail).not.toMatch(/quiet|=== RUN|"Action"/);
  expect(run.exitCode).toBe(1);
  expect((await runTests(s, 'go test -json ./tax', env)).tail).toContain('"Action":"pass"');
  expect((await runTests(s, 'cd cart; go test -v', env)).tail).toContain('quiet');
});

test('Go tells missing code from a broken test, and reports crashes', async () => {
  const s = project({
    ...MODULE,
    'exit/a_test.go': `${goTest('', '"os"')}func TestMain(m *testing.M) { os.Exit(3) }`,
    'foreign/a_test.go': goTest('', '_ "example.org/pad"'),
    'forgot/a_test.go': goTest('strings.Fields("")'),
    'hang/a_test.go': goTest('time.Sleep(time.Hour)', '"time"'),
    'package/a_test.go': goTest('', '_ "example.com/shop/tax"'),
    'panic/a_test.go': goTest('panic("no")'),
    'symbol/a_test.go': goTest('Tax()'),
    'syntax/a_test.go': goTest('('),
  });
  const run = await runTests(s, 'go test -timeout 3s ./...', env);
  expect(rows(run)).toEqual([
    'exit/a_test.go | example.com/shop/exit | failed',
    'foreign/a_test.go | foreign/a_test.go | other',
    'forgot/a_test.go | forgot/a_test.go | other',
    'hang/a_test.go | TestA | failed',
    'package/a_test.go | package/a_test.go | missing-code',
    'panic/a_test.go | TestA | failed',
    'symbol/a_test.go | symbol/a_test.go | missing-code',
    'syntax/a_test.go | syntax/a_test.go | other',
  ]);
  expect(run.stoppedEarly).toBe(true);
});

test('go vet in front of the tests reports missing code', async () => {
  const s = project({ ...MODULE, 'a_test.go': goTest('Tax()') });
  expect(rows(await runTests(s, 'go vet ./... && go test ./...', env))).toEqual([
    'a_test.go | a_test.go | missing-code',
  ]);
});
