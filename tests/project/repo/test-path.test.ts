import { expect, test } from 'vitest';
import { testPathFor } from '../../../src/project/repo/test-path.ts';
import { Repo } from '../../support/repo.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';

const INLINE = 'pub fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn t() {} }\n';
const scripts = (test: string) => ({ 'package.json': JSON.stringify({ name: 'shop', scripts: { test } }) });

type Row = [source: string, expected: string, paths: string, texts?: Record<string, string>];

async function check(...[source, expected, paths, texts]: Row) {
  const empty = Object.fromEntries(paths.split(' ').map((path) => [path, '']));
  const s = scene((dir) => new Repo(dir).init().put({ ...empty, ...texts }));
  expect(await asPerson(s, ({ checkout }) => testPathFor(checkout, source))).toBe(expected);
}

test.each<Row>([
  ['src/a.ts', 'test/a.spec.ts', 'src/a.ts src/b.ts test/a.spec.ts test/b.spec.ts'],
  ['src/index.ts', 'test/shop.test.ts', 'src/index.ts src/types.ts test/shop.test.ts', scripts('vitest')],
  ['index.js', 'test.js', 'index.js test.js', scripts('ava')],
  ['src/new.js', 'test/all.js', 'src/a.js test/all.js', scripts('node test/all.js')],
  ['src/Tab/index.tsx', 'src/Tab/Tab.test.tsx', 'src/Tab/index.tsx src/Tab/Tab.test.tsx src/a.test.ts'],
  ['p/_auth.py', 'tests/test_auth.py', 'p/_auth.py tests/client/test_auth.py tests/test_auth.py'],
  ['cart/views/list.py', 'cart/tests.py', 'manage.py cart/apps.py cart/tests.py blog/apps.py blog/tests.py'],
  ['src/a.rs', 'src/a.rs', 'Cargo.toml tests/b.rs', { 'src/a.rs': INLINE }],
])('%s already has its tests in %s', check);

test.each<Row>([
  ['src/x/new.ts', 'src/x/new.spec.ts', 'src/a.ts src/a.spec.ts'],
  ['src/x/user.service.ts', 'src/x/user.service.spec.ts', 'src/a.service.ts src/a.service.spec.ts'],
  ['src/y/new.js', 'src/y/__tests__/new-test.js', 'src/x/a.js src/x/__tests__/a-test.js'],
  ['src/y/new.ts', 'test/unit/y/new.test.ts', 'src/x/a.ts test/unit/x/a.test.ts'],
  ['src/y/new.ts', 'test/new.test.ts', 'src/x/a.ts test/a.test.ts'],
  ['lib/new.js', 'test/new.js', 'lib/a.js lib/b.js test/a.js test/b.js test/support/c.js'],
  ['src/a/util.ts', 'src/a/util.test.ts', 'src/a/util.ts src/b/util.ts src/b/util.test.ts'],
  [
    'b/src/new.ts',
    'b/spec/new.spec.ts',
    'a/package.json a/src/new.ts a/src/new.test.ts b/package.json b/spec/x.spec.ts',
  ],
  ['b/src/new.ts', 'b/test/new.spec.ts', 'a/package.json a/src/x.ts a/test/x.spec.ts b/package.json'],
  [
    'src/a.ts',
    'test/a.test.ts',
    'e2e/a.spec.ts test/fixtures/a.test.ts test/a.test-d.ts test/b.test.ts test/c.test.ts',
  ],
  [
    'src/a.ts',
    'src/a.test.ts',
    'tests/a.spec.ts src/b.ts src/b.test.ts',
    { 'playwright.config.ts': "testDir: './tests'" },
  ],
  ['src/p/x/__init__.py', 'test/x_test.py', 'src/p/a.py test/a_test.py test/conftest.py'],
  ['cart/views.py', 'cart/tests/test_views.py', 'cart/apps.py cart/tests/__init__.py cart/tests/test_models.py'],
  ['lib/shop/x/new.rb', 'test/shop/x/new_test.rb', 'lib/shop/a.rb test/shop/a_test.rb test/test_helper.rb'],
  ['app/jobs/new.rb', 'spec/jobs/new_spec.rb', 'app/models/a.rb spec/models/a_spec.rb spec/system/new_spec.rb'],
  [
    'b/src/main/java/q/B.java',
    'b/src/test/java/q/BTests.java',
    'a/pom.xml b/pom.xml a/src/main/java/p/A.java a/src/test/java/p/ATests.java',
  ],
  [
    'src/Shop/X/B.cs',
    'test/Shop.Tests/X/BTests.cs',
    'src/Shop/Shop.csproj src/Shop/Y/A.cs test/Shop.Tests/T.csproj test/Shop.Tests/Y/ATests.cs',
  ],
  ['src/new.rs', 'src/new.rs', 'Cargo.toml tests/cli.rs', { 'src/a.rs': INLINE }],
  ['src/new.rs', 'tests/test_new.rs', 'Cargo.toml src/a.rs tests/test_a.rs'],
  ['src/c/index.ts', 'src/c/test.ts', 'src/a/index.ts src/a/test.ts src/b/index.ts src/b/test.ts'],
  ['src/a/new.ts', 'src/a/tests/new.test.ts', 'src/a/x.ts src/b/tests/x.test.ts src/a/tests/all.test.ts'],
  ['p/a.pb.go', 'p/a.pb_test.go', 'go.mod'],
])('%s gets %s, like the tests near it', check);

test.each<Row>([
  ['src/a.ts', 'tests/a.test.ts', 'e2e/a.spec.ts', scripts('vitest')],
  ['src/a.js', 'test/a.test.js', 'src/a.js', scripts('mocha')],
  ['src/a.js', 'src/a.spec.js', 'src/a.js', scripts("mocha 'src/**/*.spec.js'")],
  ['src/a.js', 'src/a.test.js', 'src/a.js', scripts('react-scripts test')],
  [
    'src/x/a.ts',
    'src/x/a.spec.ts',
    'src/x/a.ts',
    { 'vitest.config.ts': "test: { include: [\r\n'src/**/*.spec.[jt]s'] }" },
  ],
  [
    'src/a.ts',
    'src/__tests__/a.test.ts',
    'src/a.ts',
    { 'jest.config.js': "testMatch: ['<rootDir>/src/**/__tests__/*.ts']" },
  ],
  [
    'src/a.ts',
    'src/a.spec.ts',
    'src/a.ts',
    { 'package.json': '\uFEFF{"jest":{"rootDir":"src","testRegex":".*\\\\.spec\\\\.ts$"}}' },
  ],
  ['src/a.js', 'spec/a.test.js', 'src/a.js', { '.mocharc.yml': 'spec: spec/*.js\r\n' }],
  [
    'p/a.py',
    'test/a_test.py',
    'p/a.py',
    { 'pytest.ini': '[pytest]\r\ntestpaths =\r\n  test\r\npython_files = *_test.py\r\n' },
  ],
  ['cart/views.py', 'cart/tests.py', 'manage.py cart/apps.py'],
  ['lib/shop/a.rb', 'test/shop/a_test.rb', 'lib/shop/a.rb', { Gemfile: "gem 'minitest'" }],
  ['lib/shop/a.rb', 'spec/shop/a_spec.rb', 'lib/shop/a.rb', { Gemfile: "gem 'rspec'" }],
  ['src/Shop/A.cs', 'tests/Shop.Tests/ATests.cs', 'src/Shop/Shop.csproj'],
  ['src/main.rs', 'src/main.rs', 'Cargo.toml src/main.rs'],
])('with no test yet, %s gets %s', check);

test('among hundreds of files called index.ts, each has its own test', () => {
  const paths = Array.from({ length: 150 }, (_, n) => `src/d${n}/index.ts src/d${n}/index.test.ts`).join(' ');
  return check('src/new/index.ts', 'src/new/index.test.ts', paths);
});
