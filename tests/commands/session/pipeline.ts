// /run-strut in the interactive client, with a person at the keyboard.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openClient } from '../../support/interactive-client.ts';
import { DIRECT_TESTS, shop } from '../../support/played-agents.ts';
import { agentIn, playedModel, promptIn } from '../../support/played-model.ts';
import { Scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';

/** A whole path runs the tests several times over, on a machine that other tests share. */
const STEP_TIMEOUT = 120_000;

export async function openPipeline(
  home,
  { findings = {}, quirks = {}, files = {}, dir = scratchDir(), env = {}, ...options } = {},
) {
  const project = new Scene(shop(join(dir, 'shop'), { ...DIRECT_TESTS, ...files }), home);
  const gh = new ScriptedGh(scratchDir());
  const script = playedModel(project.dir, findings, quirks);
  const client = await openClient(home, project.dir, script, {
    columns: 200,
    rows: 70,
    ...options,
    env: { PATH: gh.PATH, ...env },
  });
  onTestFinished(() => client.close());
  await client.expectToShow('❯');
  const shows = (text) => client.expectToShow(text, STEP_TIMEOUT);
  const firstRequests = () =>
    client.model.requests.filter(({ messages }) => !messages.some(({ role }) => role === 'assistant'));

  /** One at a time: the pane has to take the keyboard before the next key. */
  async function keys(...names) {
    for (const name of names) {
      const before = client.screenWithColour();
      client.press(name);
      await expect.poll(client.screenWithColour, { timeout: 10_000 }).not.toBe(before);
    }
  }

  /** Answers a question with its first option, or with the one that has this number. A new dialog ignores keys for a moment. */
  async function choose(question, key = 'Enter') {
    await shows(question);
    const isAnswered = () => !client.screen().includes(question) || void client.press(key);
    await expect.poll(isAnswered, { timeout: 20_000, interval: 1000 }).toBe(true);
  }
  return {
    ...client,
    choose,
    project,
    gh,
    shows,
    keys,
    agents: () => firstRequests().flatMap((request) => agentIn(request) ?? []),
    prompts: (name) => firstRequests().flatMap((request) => (agentIn(request) === name ? promptIn(request) : [])),
    mainRequests: () => client.model.requests.filter((request) => !agentIn(request)),
    /** Types the command, and lets strut run the project's commands. */
    async start(words, command = '/run-strut') {
      await client.say(`${command} ${words}`);
      await choose('May strut run');
    },
    /** Waits for the row to ask at this step, and gives the pane the keyboard. */
    async review(step) {
      await expect.poll(client.screen, { timeout: STEP_TIMEOUT }).toMatch(new RegExp(`▸ ${step} .*1: (Review|Answer)`));
      await keys('1');
      await shows('Esc closes');
      // The digit stays in the prompt until the client has taken it for a press.
      await expect.poll(client.screen).not.toMatch(/^❯\s1/m);
    },
  };
}
