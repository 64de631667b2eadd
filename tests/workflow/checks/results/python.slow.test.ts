import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { readText } from '../../../../src/shared/files.ts';
import { needs } from '../toolchain.ts';
import { messageOf, project, rows, runTests } from './running-tests.ts';

/** A distribution's pytest belongs to the distribution's Python. */
const env = { PATH: `/usr/bin:${process.env.PATH}` };
const PYTEST = 'python3 -m pytest';
const PASSES = 'def test_a():\n    pass\n';

beforeEach(async (context) => {
  await needs(context, 'python', `${PYTEST} --version`, env);
});

test("pytest gives each test, and still writes the project's own report", async () => {
  const s = project({
    'pytest.ini': '[pytest]\naddopts = --junitxml=own.xml\n',
    'inner/check.py': 'def test_inner():\n    assert False\n',
    'tests/test_cart.py': `import os, pytest, subprocess, sys
@pytest.fixture
def dirty():
    yield
    raise OSError("no cleanup")
class TestCart:
    @pytest.mark.parametrize("n", [1, 2])
    def test_adds(self, n): assert n == 1
def test_dirty(dirty): pass
@pytest.mark.skip
def test_later(): pass
@pytest.mark.xfail
def test_known(): assert False
def test_nested():
    assert "PYTHONPATH" not in os.environ and "NODE_OPTIONS" not in os.environ
    assert subprocess.run([sys.executable, "-m", "pytest", "inner/check.py"]).returncode == 1
`,
  });
  const run = await runTests(s, PYTEST, env);
  expect(rows(run)).toEqual([
    'tests/test_cart.py | TestCart > test_adds[1] | passed',
    'tests/test_cart.py | TestCart > test_adds[2] | failed',
    'tests/test_cart.py | test_dirty | failed',
    'tests/test_cart.py | test_known | skipped',
    'tests/test_cart.py | test_later | skipped',
    'tests/test_cart.py | test_nested | passed',
  ]);
  expect(messageOf(run, 'TestCart > test_adds[2]')).toBe('assert 2 == 1');
  expect(readText(join(s.dir, 'own.xml'))).toContain('test_dirty');
  expect(run.stoppedEarly).toBeUndefined();
  expect((await runTests(s, `${PYTEST} -x`, env)).stoppedEarly).toBe(true);
});

test('pytest tells missing code from a broken test, also where the script sets PYTHONPATH', async () => {
  const s = project({
    'src/shop/__init__.py': '',
    'tests/test_module.py': 'import shop.tax',
    'tests/test_name.py': 'from shop import tax',
    'tests/test_attribute.py': 'import shop\nRATE = shop.RATE',
    'tests/test_package.py': 'import left_pad',
    'tests/test_standard.py': 'from os import tax',
    'tests/test_syntax.py': 'def (',
  });
  const run = await runTests(s, `PYTHONPATH=src ${PYTEST}`, env);
  expect(run.tests?.map(({ file, loadError }) => `${file} ${loadError}`)).toEqual([
    'tests/test_attribute.py missing-code',
    'tests/test_module.py missing-code',
    'tests/test_name.py missing-code',
    'tests/test_package.py other',
    'tests/test_standard.py other',
    'tests/test_syntax.py other',
  ]);
  expect(run.stoppedEarly).toBe(true);
});

test.for([
  ['no test', {}, []],
  ['a first module', { 'test_a.py': 'import tax' }, ['test_a.py | test_a.py | missing-code']],
  ['a requirement', { 'test_a.py': 'import tax', 'requirements.txt': 'tax>=1' }, ['test_a.py | test_a.py | other']],
  ['conftest.py', { 'conftest.py': 'import tax', 'test_a.py': PASSES }, ['conftest.py | conftest.py | missing-code']],
  ['a crash', { 'test_a.py': 'import os\ndef test_a(): os._exit(1)' }, ['- | outside any test | failed']],
] as const)('pytest with %s', async ([, files, expected]) => {
  expect(rows(await runTests(project(files), PYTEST, env))).toEqual(expected);
});

test('a pytest that the reporter cannot reach is an unknown runner, not one that ran nothing', async () => {
  const run = await runTests(project({ 'test_a.py': 'def test_a(): assert False' }), `/usr/bin/python3 -E -m pytest`);
  expect([run.outcome, run.tests]).toEqual(['failed', undefined]);
});

test('under xdist and reruns, each test has its last result once', async (context) => {
  await needs(context, 'pytest-plugins', 'python3 -c "import xdist, pytest_rerunfailures"', env);
  const s = project({
    'test_a.py': `${PASSES}tries = []\ndef test_b():\n    tries.append(1)\n    assert len(tries) == 2`,
  });
  expect(rows(await runTests(s, `${PYTEST} -n 2 --reruns 1`, env))).toEqual([
    'test_a.py | test_a | passed',
    'test_a.py | test_b | passed',
  ]);
});
