import { expect, onTestFinished, test } from 'vitest';
import { createHeadlessRunner } from '../../src/hook/claude-code/headless.ts';
import { bareEnv } from '../support/environment.ts';
import { put, scratchDir } from '../support/scratch.ts';
import { startModel } from '../support/scripted-model.ts';

const AGENT = '---\nname: helper\ndescription: Helps.\n---\nHelp.\n';

test.each([false, true])('with `verbose: %s`, the real client reports a success and its cost', async (verbose) => {
  const settings = JSON.stringify({ verbose });
  const home = put(scratchDir(), { '.claude.json': settings, '.claude/agents/helper.md': AGENT });
  const model = await startModel(() => undefined);
  onTestFinished(() => void model.close());
  const job = { agent: 'helper', prompt: 'Go.', cwd: scratchDir(), budgetUsd: 1, signal: new AbortController().signal };
  const { usd, failure } = await createHeadlessRunner({ ...bareEnv(home), ...model.env }, async () => [])(job);
  expect(failure).toBeUndefined();
  expect(usd).toBeGreaterThan(0);
});
