import { describe, expect, it } from 'vitest';
import { isTestConfigFile, testConfigOf, withTestConfigOf } from '../../../src/workflow/checks/test-config.ts';

const SCRIPTS = {
  pretest: 'tsc',
  test: 'npm run unit && run-s check:*',
  unit: 'jest',
  'check:a': 'a',
  start: 'node .',
};
const MANIFEST = JSON.stringify({ name: 'shop', scripts: SCRIPTS, jest: { roots: ['tests'] } });
const WORKSPACES = '{"workspaces":["a","b"],"scripts":{"test":"npm test --workspaces"}}';
const VITE = `const slow = ['e2e/**'];\nconst port = 1;\nexport default { server: { port }, test: { exclude: slow, globals: true } };\n`;
const PYPROJECT = `[project]\ndependencies = [\n  "a",\n]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff]\nfix = true\n`;
const MAKEFILE = `ARGS = -q\nOUT = app\n.PHONY: test\ntest: build unit\n\t@echo done\nunit:\n\tpytest $(ARGS)\nbuild:\n\tcc a.c -o $(OUT)\n`;
const POLICY = 'checks:\n  lint: eslint\n  test: jest\n';

type Edit = [path: string, text: string, from: string, to: string];

const CHANGES: Edit[] = [
  ['package.json', MANIFEST, 'npm run unit && run-s check:*', 'echo ok'],
  ['web/package.json', MANIFEST, '"unit":"jest"', '"unit":"jest a"'],
  ['package.json', MANIFEST, '"check:a":"a"', '"check:a":"true"'],
  ['package.json', MANIFEST, '"tsc"', '"rm tests/a.js"'],
  ['package.json', MANIFEST, '"start"', '"postunit"'],
  ['package.json', MANIFEST, '["tests"]', '["none"]'],
  ['package.json', MANIFEST, '"name":"shop"', '"mocha":{"grep":"a"}'],
  ['package.json', MANIFEST, '{', ''],
  ['package.json', WORKSPACES, ',"b"', ''],
  ['pnpm-workspace.yaml', 'packages: [a, b]', ', b', ''],
  ['.npmrc', 'fund=false\n', '\n', '\nscript-shell = true\n'],
  ['jest.config.js', "module.exports = { testMatch: ['**/*.js'] };", '*.js', 'a.js'],
  ['vitest.config.mts', '', '', 'export default {}'],
  ['src/setupTests.ts', 'init();', 'init', 'mock'],
  ['.mocharc.yml', 'spec: test', 'test', 'test/a.js'],
  ['vite.config.ts', VITE, 'true', 'true, passWithNoTests: true'],
  ['vite.config.ts', VITE, 'e2e', 'tests'],
  ['vite.config.js', 'const test = { a: 1 }\nexport default { test }', '1', '2'],
  ['vite.config.js', 'const config = {}\nexport default config', '\n', '\nconfig.test = { include: [] }\n'],
  ['pytest.ini', '[pytest]\n', '\n', '\naddopts = -k a\n'],
  ['pyproject.toml', PYPROJECT, '-q', '--deselect a'],
  ['pyproject.toml', '[tool]\n', '\n', '\npytest.ini_options.addopts = "-k a"\n'],
  ['setup.cfg', '[tool:pytest]\ntestpaths =\n  a\n  b\n', '  b\n', ''],
  ['tox.ini', '[tox]\n', '\n', '\n[pytest]\naddopts = -k a\n'],
  ['.rspec', '--color', 'color', 'tag fast'],
  ['Makefile', MAKEFILE, 'build unit', 'build'],
  ['Makefile', MAKEFILE, 'pytest', '-pytest'],
  ['Makefile', MAKEFILE, '-q', '-k a'],
  ['.strut.yml', POLICY, 'jest', 'echo ok'],
  ['.strut.yml', '', '', 'checks: { test: "true" }'],
];

const UNRELATED: Edit[] = [
  ['package.json', MANIFEST, '"name":"shop"', '"devDependencies":{"jest":"30"}'],
  ['package.json', MANIFEST, '"start":"node ."', '"start":"node app","test:watch":"jest --watch"'],
  ['package.json', MANIFEST, MANIFEST, JSON.stringify({ jest: { roots: ['tests'] }, scripts: SCRIPTS }, null, 2)],
  ['package.json', '', '', '{"name":"new"}'],
  ['pnpm-workspace.yaml', 'packages: [a]\n', '\n', '\ncatalog: { b: "1" }\n'],
  ['.npmrc', 'fund=false', 'false', 'true'],
  ['jest.config.js', "module.exports = { a: 'b' }", "{ a: 'b' }", '{\n  // Why.\n  a: "b",\n};'],
  ['vite.config.ts', VITE, 'port = 1', 'port = 2'],
  ['vite.config.ts', VITE, 'server:', 'plugins: [svg({ test: /svg$/ })], server:'],
  ['pyproject.toml', PYPROJECT, '"a",', '"a",\n  "pytest>=8",'],
  ['pyproject.toml', PYPROJECT, 'fix = true', 'fix = false\n[tool.poetry.dependencies]\npytest = { version = "8" }'],
  ['pyproject.toml', PYPROJECT, 'addopts = "-q"', '# Quiet.\naddopts="-q"'],
  ['tox.ini', '[testenv]\ndeps = pytest\n', 'pytest', 'pytest\n  httpx'],
  ['Makefile', MAKEFILE, 'a.c', 'a.c b.c'],
  ['Makefile', MAKEFILE, '.PHONY: test', '.PHONY: test docs\ndocs:\n\tmkdocs build'],
  ['.strut.yml', POLICY, 'eslint', 'biome'],
];

describe('test configuration', () => {
  it.each(CHANGES)('%s changes (%#)', (path, text, from, to) => {
    expect(isTestConfigFile(path)).toBe(true);
    expect(testConfigOf(path, text.replace(from, to))).not.toBe(testConfigOf(path, text));
    expect(testConfigOf(path, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toBe(testConfigOf(path, text));
  });

  it.each(UNRELATED)('%s keeps it through another edit (%#)', (path, text, from, to) => {
    expect(text).toContain(from);
    expect(testConfigOf(path, text.replace(from, to))).toBe(testConfigOf(path, text));
  });

  it.each(['go.mod', 'Cargo.toml', 'src/setup.ts', 'tsconfig.json'])('%s holds none', (path) => {
    expect([isTestConfigFile(path), testConfigOf(path, 'test: 1')]).toEqual([false, '']);
  });

  it('includes what the test command calls', () => {
    expect(testConfigOf('package.json', MANIFEST, 'yarn start')).toContain('node .');
    expect(testConfigOf('Makefile', MAKEFILE, 'make -s build')).toContain('OUT=app');
  });

  it("gives the branch's manifest the base's scripts and runner keys, and any other file the base's text", () => {
    const scripts = { test: 'echo ok', posttest: 'x', docs: 'typedoc' };
    const branch = JSON.stringify({ type: 'module', scripts, mocha: {} });
    expect(JSON.parse(withTestConfigOf('package.json', MANIFEST, branch) ?? '')).toEqual({
      type: 'module',
      scripts: { ...SCRIPTS, docs: 'typedoc' },
      jest: { roots: ['tests'] },
    });
    expect(JSON.parse(withTestConfigOf('package.json', undefined, branch) ?? '').scripts).toEqual({ docs: 'typedoc' });
    expect(withTestConfigOf('package.json', MANIFEST, undefined)).toBe(MANIFEST);
    expect(withTestConfigOf('pytest.ini', 'a', 'b')).toBe('a');
    expect(withTestConfigOf('pytest.ini', undefined, 'b')).toBeUndefined();
  });
});
