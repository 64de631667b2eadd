import { expect, test } from 'vitest';
import type { CheckKind } from '../../../src/project/policy/checks-schema.ts';
import { type Files, Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { checksOf, policy } from './checking.ts';

const pkg = (scripts: object, more = {}) => JSON.stringify({ scripts, ...more });
const TESTED = pkg({ test: 'node --test' });
const ZIG = {
  zig: { manifests: ['build.zig'], checks: { test: [{ run: 'zig build test', when: { 'build.zig': 'addTest' } }] } },
};

test.each<[string, CheckKind, Files, string[]]>([
  ["npm's stub", 'test', { 'package.json': pkg({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  ['a BOM and CRLF', 'test', { 'package.json': `\ufeff${TESTED}\r\n` }, ['.: npm run test']],
  ['a broken manifest', 'test', { 'package.json': '{' }, ['.: npm run test']],
  [
    'a format script that rewrites',
    'fmt',
    { 'package.json': pkg({ format: 'prettier --write .' }) },
    ['.: prettier --check .'],
  ],
  ['one that checks', 'fmt', { 'package.json': pkg({ format: 'prettier --check .' }) }, ['.: npm run format']],
  [
    'the files that a script checks',
    'fmt',
    { '.prettierrc': '', 'package.json': pkg({ fix: 'prettier -w .', lint: 'eslint . && prettier --check src test' }) },
    ['.: prettier --check src test'],
  ],
  [
    'the files that a script rewrites',
    'fmt',
    { 'package.json': pkg({ pretty: 'npx prettier --write "src/**/*.+(js|ts)" --log-level warn; echo' }) },
    ['.: prettier --check "src/**/*.+(js|ts)" --log-level warn'],
  ],
  ['settings alone', 'fmt', { '.prettierrc': '', 'package.json': '{}' }, ['.: prettier --check .']],
  [
    'project references',
    'typecheck',
    { 'package.json': '{}', 'tsconfig.json': '{ "files": [], "references": [\r\n { "path": "a" }] }' },
    ['.: tsc --build'],
  ],
  [
    "a script's own tsc",
    'typecheck',
    { 'tsconfig.json': '{}', 'package.json': pkg({ dev: 'tsc --noEmit -w', test: 'tsc -p test --noEmit && mocha' }) },
    ['.: tsc -p test --noEmit'],
  ],
  [
    "mypy's own files",
    'typecheck',
    { 'pyproject.toml': '[tool.mypy]\r\nstrict = true\r\nfiles = ["src"]' },
    ['.: mypy'],
  ],
  ["another tool's files", 'typecheck', { 'pyproject.toml': '[tool.mypy]\n[tool.x]\nfiles = []' }, ['.: mypy .']],
  ['a site among the docs', 'test', { 'docs/package.json': TESTED }, []],
  [
    'packageManager',
    'test',
    { 'package.json': pkg({ test: 'x' }, { packageManager: 'yarn@4.0.0' }), 'bun.lock': '' },
    ['.: yarn run test'],
  ],
  [
    'a monorepo',
    'test',
    { 'pnpm-lock.yaml': '', 'web/package.json': TESTED, 'api/go.mod': '', 'tests/fixtures/a/package.json': TESTED },
    ['web: pnpm run test', 'api: go test ./...'],
  ],
  [
    'a root script that runs the members',
    'test',
    { 'package.json': pkg({ test: 'turbo test' }), 'a/package.json': TESTED },
    ['.: npm run test'],
  ],
  [
    'one that does not',
    'test',
    { 'package.json': TESTED, 'a/package.json': TESTED },
    ['.: npm run test', 'a: npm run test'],
  ],
  ['a Cargo workspace', 'build', { 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '' }, ['.: cargo build --workspace']],
  ['a wrapper above', 'build', { mvnw: '', 'a/pom.xml': '' }, ['a: ../mvnw -B -DskipTests package']],
  ['uv', 'test', { 'pyproject.toml': '', 'uv.lock': '', 'tests/test_a.py': '' }, ['.: uv run python3 -m pytest']],
  ['Python without tests', 'test', { 'requirements.txt': 'flask' }, []],
  [
    'a linter in the requirements',
    'lint',
    { 'requirements-dev.txt': 'a\r\nruff==0.6\r\n' },
    ['.: ruff check --no-fix .'],
  ],
  ['.NET without tests', 'test', { 'A.csproj': '<Project/>' }, []],
  ['an override', 'test', { 'a/package.json': TESTED, ...policy({ checks: { test: 'make test' } }) }, ['.: make test']],
  ['a verb turned off', 'lint', { 'go.mod': '', ...policy({ checks: { lint: false } }) }, []],
  [
    "a project's stack",
    'test',
    { 'a/build.zig': 'addTest', 'b/build.zig': '', ...policy({ stacks: ZIG }) },
    ['a: zig build test'],
  ],
])('%s (%s)', async (_, verb, files, expected) => {
  const checks = await checksOf(scene((dir) => new Repo(dir).init().commit(files)));
  expect((await checks.commandsFor(verb)).map(({ folder, command }) => `${folder}: ${command}`)).toEqual(expected);
});
