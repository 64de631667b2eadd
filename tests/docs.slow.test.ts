// Runs the commands that the README and the manual show. docs.test.ts has the checks that need no install.
import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { blocksOf, commandsOf, MANUAL } from './manual.ts';
import { ROOT } from './support/environment.ts';
import { checkoutOf, pathWith } from './support/home.ts';
import { scene } from './support/scene.ts';
import { type Exit, exec, scratchDir } from './support/scratch.ts';

// Like a reader, every page uses the install that the README's first command makes. Each has its own repository.
let home: string;
let firstCommand: Exit;
let tools: string;

beforeAll(async () => {
  home = scratchDir();
  const clone = checkoutOf(
    ...readdirSync(ROOT).filter((name) => !/^(\.git|node_modules|dist|generated|tests)$/.test(name)),
  );
  firstCommand = await exec('/bin/sh', ['-c', commandsOf('README.md')[0]], { home, cwd: clone });
  tools = await pathWith('git', 'node', 'npm', 'bash', 'sh');
});

test("the README's first command installs and runs strut", () => {
  expect(firstCommand.code, firstCommand.stderr).toBe(0);
  expect(firstCommand.stdout).toContain('report.md');
});

describe.each(MANUAL.filter((page) => commandsOf(page).length))('%s', (page) => {
  test('its commands run, in order, beside the files that it shows', async () => {
    const { dir, repo } = scene('main', home);
    const launch = { home, cwd: dir, env: { PATH: `${home}/.local/bin:${tools}` } };
    for (const { language, text } of blocksOf(page)) {
      const [, file] = /^# (\S+\.yml)\n/.exec(text) ?? [];
      if (file) {
        repo.put({ [file]: text });
        const check = file.startsWith('workflows/') ? `strut-workflow validate ${file}` : 'strut module list';
        expect(await exec('/bin/sh', ['-c', check], launch), file).toMatchObject({ code: 0, stderr: '' });
      }
      for (const line of language === 'sh' ? text.trim().split('\n') : []) {
        const { code, stdout, stderr } = await exec('/bin/sh', ['-c', line], launch);
        expect(code, `${line}\n${stdout}${stderr}`).toBe(Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
      }
    }
  });
});
