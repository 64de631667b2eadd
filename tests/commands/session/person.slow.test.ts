// What the person can do to a run in the interactive client, other than approve it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLAUDE, ROOT } from '../../support/environment.ts';
import { checkoutOf, Home } from '../../support/home.ts';
import { REQUEST } from '../../support/played-agents.ts';
import { SHIPPED_AGENTS } from '../../support/played-model.ts';
import { runClient } from '../../support/real-client.ts';
import { exec, installedHome, scratchDir } from '../../support/scratch.ts';
import { hasTmux } from '../../support/terminal.ts';
import { openPipeline } from './pipeline.ts';

const findings = { small: true };
const ROW = /strut \d+\/\d+/;

/** The agent does this the first time that it runs, and its usual work after that. */
const once = (quirk) => {
  const left = [quirk];
  return () => left.pop();
};

describe.skipIf(!hasTmux)('in the interactive client', { timeout: 300_000 }, () => {
  test("an agent's question is put to the person, and a rejection keeps their words", async () => {
    const quirks = { 'strut-scanner': once({ writes: {}, reply: 'QUESTION: Can a shipped order be cancelled?' }) };
    const client = await openPipeline(await installedHome(), { findings, quirks, columns: 80, rows: 40 });
    await client.start(REQUEST);
    await client.review('scan');
    await client.shows('Can a shipped order be cancelled?');
    await client.say("No, it's too late.");

    await client.review('approve-spec');
    expect(client.prompts('strut-scanner')[1]).toContain("No, it's too late.");
    await client.keys('Tab', 'Tab', 'Enter');
    await client.shows('What must change');
    await client.say('Say "why" too.');

    await expect.poll(() => client.prompts('strut-scanner')[2], { timeout: 60_000 }).toContain('Say "why" too.');
    expect(client.mainRequests()).toEqual([]);
  });

  test('a press approves only what was shown, and an approval in a terminal resumes the run', async () => {
    const client = await openPipeline(await installedHome(), { findings });
    await client.start(REQUEST);
    await client.review('approve-spec');
    const spec = `specs/${readdirSync(join(client.project.dir, 'specs')).at(-1)}/spec.md`;
    const text = readFileSync(join(client.project.dir, spec), 'utf8');
    client.project.repo.put({ [spec]: `${text}\nEveryone may cancel.\n` });
    await client.keys('Tab', 'Enter');
    await client.shows('Everyone may cancel.');
    expect(client.agents()).toEqual(['strut-scanner']);

    expect(await client.project.person('approve')).toMatchObject({ code: 0 });
    await client.shows('Finished in');
  });

  test('the person can chat during a run, stop it, and resume it', async () => {
    const quirks = { 'strut-scanner': once({ writes: {}, waits: true }) };
    const client = await openPipeline(await installedHome(), { findings, quirks });
    await client.start(REQUEST);
    await expect.poll(client.agents, { timeout: 60_000 }).toEqual(['strut-scanner']);
    await client.say('How is it going?');
    await expect.poll(() => client.mainRequests().length, { timeout: 30_000 }).toBe(1);

    await client.say('/run-strut --stop');
    await client.shows('/run-strut resumes the run.');
    await client.say('/run-strut ');
    await client.shows('1: Review');
    expect(client.agents()).toEqual(['strut-scanner', 'strut-scanner']);
    expect(client.mainRequests()).toHaveLength(1);
  });

  test('what would keep a run from finishing is said before any agent runs', async () => {
    const settings = JSON.stringify({ permissions: { deny: ['Bash(git push *)'] } });
    const client = await openPipeline(await installedHome(), { args: ['--settings', settings] });
    client.gh.set({ loggedIn: false });
    await client.say(`/run-strut ${REQUEST}`);
    await client.shows('gh auth login');
    await client.shows('Your permission rules deny `git push`.');
    await client.choose('Start it anyway?');
    await client.shows('No run was started');
    expect(client.model.requests).toEqual([]);
    expect(client.screen()).not.toMatch(ROW);
  });

  test.each([
    ['alone', ['--plugin', '0.1.0']],
    ['beside an install from a clone', []],
  ])('the plugin drives a run, %s', async (_, options) => {
    const home = new Home();
    await exec(process.execPath, [join(ROOT, 'dist/strut.js'), 'install', ...options], { home: home.dir });
    const root = checkoutOf('.claude-plugin', 'plugin', 'src/commands/install/shell');
    const client = await openPipeline(home.dir, { findings, args: ['--plugin-dir', root] });
    await client.start(REQUEST, options.length ? '/strut:run-strut' : undefined);
    await client.shows('1: Review');
    expect(client.screen().match(new RegExp(ROW, 'g'))).toHaveLength(1);
    expect(client.agents()).toEqual(['strut-scanner']);
    expect(client.mainRequests()).toEqual([]);
  });
});

test('the client finds the module valid', async () => {
  const validate = ['plugin', 'validate', join(await installedHome(), '.claude/skills/strut')];
  expect(await exec(CLAUDE, validate, { home: scratchDir() })).toMatchObject({ code: 0 });
});

test('a session that does not use the pipeline gets none of its agents, and under 300 tokens', async () => {
  const cwd = scratchDir();
  const firstRequest = async (home) => JSON.stringify((await runClient({ home, cwd, script: [] })).requests[0]);
  const [plain, withStrut] = [await firstRequest(scratchDir()), await firstRequest(await installedHome())];
  expect(SHIPPED_AGENTS.filter(({ name }) => withStrut.includes(name))).toEqual([]);
  expect((withStrut.length - plain.length) / 4).toBeLessThan(300);
});
