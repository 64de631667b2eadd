import { beforeEach, expect, test } from 'vitest';
import { CARGO_ENV as env, needs } from '../toolchain.ts';
import { messageOf, project, rows, runTests } from './running-tests.ts';

const crate = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

beforeEach(async (context) => {
  await needs(context, 'rust', 'cargo --version', env);
});

test('Cargo gives each test of a workspace with its file', async () => {
  const s = project({
    'Cargo.toml': '[workspace]\nmembers = ["my-cart", "tax"]\nresolver = "2"\n',
    'my-cart/Cargo.toml': crate('my-cart'),
    'my-cart/src/lib.rs': '/// ```\n/// my_cart::one();\n/// ```\npub fn one() {}\nmod sum;\n',
    'my-cart/src/sum.rs': `#[cfg(test)] mod tests {
      #[test] fn adds() { panic!("got 3") }
      #[test] #[ignore] fn later() {}
      #[test] #[should_panic] fn refuses() { panic!() }
    }`,
    'my-cart/tests/all.rs': '#[test] fn aborts() { std::process::abort() }',
    'tax/Cargo.toml': crate('tax'),
    'tax/src/lib.rs': '',
    'tax/tests/all.rs': '#[test] fn rounds() {}',
  });
  const run = await runTests(s, 'cargo test -q --workspace --no-fail-fast -- --test-threads 2', env);
  expect(rows(run)).toEqual([
    'my-cart/src/lib.rs | doc one | passed',
    'my-cart/src/sum.rs | sum::tests::adds | failed',
    'my-cart/src/sum.rs | sum::tests::later | skipped',
    'my-cart/src/sum.rs | sum::tests::refuses | passed',
    'my-cart/tests/all.rs | my-cart/tests/all.rs | failed',
    'tax/tests/all.rs | rounds | passed',
  ]);
  expect(messageOf(run, 'sum::tests::adds')).toBe('got 3');
  expect(run.exitCode).toBe(101);
  expect(rows(await runTests(s, 'cargo test --lib -- --nocapture --test-threads 1', env))).toEqual(
    rows(run)?.slice(1, 4),
  );
});

test.for([
  ['tests/a.rs', '#[test] fn a() { shop::tax(); }', 'missing-code'],
  ['tests/a.rs', 'use shop::tax::Rate;', 'missing-code'],
  ['src/lib.rs', 'pub fn one() {}\n#[test] fn a() { one(2); }', 'missing-code'],
  ['tests/a.rs', 'use left_pad::pad;', 'other'],
  ['tests/a.rs', 'fn (', 'other'],
  ['src/lib.rs', 'pub fn one() { two() }', 'other'],
])('Cargo on %s holding %j: %s', async ([file = '', code = '', cause]) => {
  const s = project({ 'Cargo.toml': crate('shop'), 'src/lib.rs': '', [file]: code });
  expect(rows(await runTests(s, 'cargo test', env))).toEqual([`${file} | ${file} | ${cause}`]);
});
