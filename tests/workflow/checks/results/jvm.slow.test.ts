import { expect, test } from 'vitest';
import { SAMPLES } from '../sample-projects.ts';
import { needs } from '../toolchain.ts';
import { messageOf, project, rows, runTests } from './running-tests.ts';

const FILE = 'src/test/java/shop/CartTest.java';
const cartTest = (members: string, imports = '') => ({
  [FILE]: `package shop;\nimport org.junit.*;\n${imports}\npublic class CartTest { ${members} }`,
});

test.for([
  ['maven', 'mvn -B test'],
  ['gradle', 'gradle --no-daemon --console=plain test'],
])('%s gives each test, and never a stale one', async ([name = '', command = ''], context) => {
  const sample = SAMPLES[name];
  await needs(context, name, sample.needs);
  const build = Object.entries(sample.files).filter(([path]) => !path.endsWith('.java'));
  const s = project(Object.fromEntries(build));
  const run = (files: Record<string, string>) => {
    s.repo.put(files);
    return runTests(s, command);
  };

  const mixed = await run(
    cartTest('@Test public void adds() { Assert.fail("1 < 2\\nso"); } @Ignore @Test public void later() {}'),
  );
  expect(rows(mixed)).toEqual([`${FILE} | shop.CartTest > adds | failed`, `${FILE} | shop.CartTest > later | skipped`]);
  expect(messageOf(mixed, 'shop.CartTest > adds')).toMatch(/1 < 2 so$/);
  expect(rows(await run(cartTest('Tax tax;')))).toEqual([`${FILE} | ${FILE} | missing-code`]);
  expect(rows(await run(cartTest('Pad pad;', 'import org.left.Pad;')))).toEqual([`${FILE} | ${FILE} | other`]);
  expect(rows(await run(cartTest('@Test public void exits() { System.exit(3); }')))).toContain(
    '- | outside any test | failed',
  );

  const passed = [`${FILE} | shop.CartTest > adds | passed`];
  expect(rows(await run(cartTest('@Test public void adds() {}')))).toEqual(passed);
  // Gradle finds the task up to date now.
  expect(rows(await run({}))).toEqual(passed);
});
