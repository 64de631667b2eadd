// These go through a real npm, which is what most of the variables would mislead.
import { expect, test } from 'vitest';
import { checksOf, nodeTest, shop } from './checking.ts';

test.each([
  { npm_config_script_shell: '/bin/true' },
  { NPM_CONFIG_SCRIPT_SHELL: '/bin/true' },
  { NODE_OPTIONS: '--import=data:text/javascript,process.exit(0)' },
  { NODE_TEST_CONTEXT: 'child-v8' },
  { 'BASH_FUNC_npm%%': '() { true; }' },
  { SHELLOPTS: 'noexec' },
])('%j fakes no pass', async (env) => {
  const s = shop({ 'tests/a.test.js': nodeTest('a', false) });
  expect(await (await checksOf(s, env)).verify(['test'])).toMatchObject([{ state: 'failed' }]);
});
