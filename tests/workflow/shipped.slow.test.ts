// Walks each shipped workflow from start to finish, with every gate on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { must, SOURCE, statusOf, TESTS, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';
import { SPEC, type WorldName } from '../support/worlds.ts';

type Work = Record<string, string> | ((s: Scene) => Promise<void>);

const HOME = 'specs/002-search';

async function writeAll(s: Scene, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    expect(await s.write(path, text), path).toMatchObject({ decision: 'pass' });
  }
}

async function spec(s: Scene): Promise<void> {
  await must(s.strut('branch', '002-search'));
  await writeAll(s, { [`${HOME}/spec.md`]: SPEC });
}

const red = (files: Record<string, string>) => async (s: Scene) => {
  await writeAll(s, files);
  expect((await workflow(s, 'complete')).stderr).toContain('needs a failing run');
  expect((await s.strut('verify', 'test')).code).toBe(1);
};

async function verified(s: Scene): Promise<void> {
  await must(s.strut('verify'));
  if (!existsSync(join(s.dir, '.git'))) return;
  expect((await workflow(s, 'complete')).stderr).toContain('Next: run `strut prove`');
  await must(s.strut('prove'));
}

const green = (files: Record<string, string>) => async (s: Scene) => {
  await writeAll(s, files);
  expect((await workflow(s, 'complete')).stderr).toContain('needs green checks');
  expect((await s.askWrite('tests/search.test.js')).text).toContain('strut-workflow back tests');
  await verified(s);
};

const documented = (files: Record<string, string>) => async (s: Scene) => {
  await writeAll(s, files);
  await verified(s);
};

const WALKS: Array<[name: string, world: WorldName, opensSource: string | undefined, steps: Record<string, Work>]> = [
  [
    'feature',
    'main',
    'code',
    {
      spec,
      plan: { [`${HOME}/plan.md`]: 'Scan the list.\n' },
      tasks: { [`${HOME}/tasks.md`]: '- [ ] T001 Scan\n' },
      tests: red(TESTS),
      code: green({ ...SOURCE, 'TODO.md': '- [x] T001 Scan\n' }),
      docs: documented({ 'docs/guide.md': '# Guide\nSearch.\n' }),
    },
  ],
  [
    'feature',
    'no-git',
    'code',
    {
      spec: { 'specs/search/spec.md': SPEC },
      plan: { 'specs/search/design.md': 'Scan the list.\n' },
      tasks: { 'specs/search/tasks.md': '- [ ] T001 Scan\n' },
      tests: red({ ...TESTS, 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }' }),
      code: green(SOURCE),
      docs: documented({ 'README.md': 'Search.\n' }),
    },
  ],
  [
    'api-wrapper',
    'main',
    'client',
    {
      spec,
      contract: { [`${HOME}/api.md`]: 'Pages hold 100 items.\n' },
      fixtures: { 'tests/fixtures/page.json': '{ "items": [] }\n' },
      tests: red(TESTS),
      client: green(SOURCE),
      docs: documented({ 'README.md': '# Shop\nSearch.\n' }),
    },
  ],
  [
    'k8s-service',
    'main',
    'service',
    {
      spec,
      tests: red(TESTS),
      service: green(SOURCE),
      image: { Dockerfile: 'FROM node:22\nUSER node\n', '.dockerignore': '.git\n' },
      manifests: { 'k8s/deployment.yaml': 'kind: Deployment\n' },
      runbook: documented({ 'docs/runbook.md': 'Roll back with kubectl rollout undo.\n' }),
    },
  ],
  [
    'cli-tool',
    'main',
    'code',
    {
      spec,
      interface: { [`${HOME}/usage.md`]: 'search WORD\n' },
      tests: red(TESTS),
      code: green(SOURCE),
      docs: documented({ 'README.md': '# Shop\nsearch WORD\n', 'CHANGELOG.md': 'Added search.\n' }),
    },
  ],
  [
    'project-onboarding',
    'no-git',
    undefined,
    {
      purpose: { 'README.md': '# Shop\n', '.gitignore': '.env\n' },
      repository: async (s) => void s.repo.init().commit(),
      ci: { '.github/workflows/test.yaml': 'on: [push]\n' },
      spec,
    },
  ],
];

test.each(WALKS)('%s, in the %s world', async (name, world, opensSource, steps) => {
  const s = scene(world);
  await must(workflow(s, 'start', name));
  let isHeld = true;
  for (const [id, work] of Object.entries(steps)) {
    isHeld &&= id !== opensSource;
    if (isHeld) expect((await s.askWrite('src/search.js')).gates, id).toContain('workflow-gate');
    expect((await workflow(s, 'complete', id)).code, `${id} before its work`).toBe(1);
    await (typeof work === 'function' ? work(s) : writeAll(s, work));
    await must(workflow(s, 'complete', id));
  }
  expect((await statusOf(s)).state).toBe('finished');
});

test('one refusal gives the whole way from main to a source write', async () => {
  const s = scene('main');
  await must(workflow(s, 'start', 'feature'));
  const { text } = await s.askWrite('src/search.js');
  for (const [, next = ''] of text.matchAll(/^\[(?:branch|workflow-gate)\].* Next: (.*)$/gm)) {
    const [, verb, object = ''] = /^(run|write) `([^`]+)`/.exec(next) ?? [];
    const [program, ...args] = object.split(' ');
    if (args[0] === 'verify') await s.strut(...args);
    else if (verb === 'run') await must(program === 'strut' ? s.strut(...args) : workflow(s, ...args));
    else await writeAll(s, { [object]: object.endsWith('.md') ? SPEC : TESTS['tests/search.test.js'] });
  }
  await writeAll(s, SOURCE);
});
