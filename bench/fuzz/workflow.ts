import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { BadInput } from '../../src/shared/errors.ts';
import { renderMermaidGraph } from '../../src/workflow/definition/graph.ts';
import { loadWorkflow } from '../../src/workflow/definition/load-workflow.ts';
import type { Workflow } from '../../src/workflow/definition/workflow.ts';
import { clearHalt } from '../../src/workflow/machine/limits.ts';
import { remainingSteps } from '../../src/workflow/machine/plan.ts';
import { initialWorkflowState } from '../../src/workflow/machine/state.ts';
import { completeTransition } from '../../src/workflow/machine/transitions.ts';
import { ROOT } from '../../tests/support/environment.ts';
import type { Random } from './random.ts';
import { assertSame, assertThat, encodingVariants, resultOrRefusal, type Target } from './target.ts';
import { repositoryRunner } from './workflow-run.ts';

const GRAMMAR = {
  head: [
    '',
    '',
    'extends: feature\n',
    'limits: { iterations: ‹n›, no_progress: ‹n› }\n',
    'forbid: [‹command›]\n',
    'version: ‹n›\n',
  ],
  step: [
    '{ id: ‹id› }',
    ...Array(6).fill('{ id: ‹id›, ‹key› }'),
    '{ id: ‹id›, ‹key›, ‹key› }',
    '{ id: ‹id›, for_each: { from: tasks, steps: [‹step›, ‹step›] } }',
  ],
  key: [
    ...['name: Step', 'gate: { ‹need› }', 'completion: { ‹need› }', 'completion: { ‹need›, ‹need› }', 'when: [‹flag›]'],
    ...[
      'allow: { write: [‹path›, ‹path›] }',
      'inputs: [‹path›]',
      'commands: [‹command›]',
      'agent: ‹id›',
      'run: checks',
    ],
    ...['on_fail: ‹route›', 'on_reject: ‹id›', 'after: ‹id›', 'before: ‹id›'],
    'completion: { require_contract: review }, on_verdict: { ‹flag›: ‹route› }, sets: [‹flag›]',
  ],
  need: [
    'require_git: true',
    'require_step: ‹id›',
    'require_files: [‹path›]',
    'require_changed: [‹path›]',
    'require_approval: [‹path›]',
    'require_contract: ‹path›',
  ],
  route: ['halt', '{ goto: ‹id› }', '{ goto: ‹id›, rounds: ‹n›, sets: ‹flag› }'],
  id: [...'abcdefghijklmnop', 'A', 'code', 'tests', 'constructor', '__proto__', '"1"', 'é'],
  flag: ['trust', 'first_task', 'FAIL', 'PASS', 'constructor'],
  path: [
    'a.md',
    'source',
    'review',
    '"src/**"',
    '"{spec}/x.md"',
    '"!src/a"',
    '"[z-a]"',
    '"{a,b"',
    '"+(a|"',
    '.',
    '"!"',
    '"a/"',
    '"‹id›*‹id›"',
  ],
  command: ['npm run deploy', 'git push', '"-"'],
  n: ['1', '0', '3', '1.5', '1e99', '.inf'],
};
const PIECES = [
  '\n',
  '  ',
  '- ',
  ': ',
  '? ',
  '[',
  ']',
  '{',
  '}',
  ',',
  '"',
  "'",
  '&a ',
  '*a',
  '<<: ',
  '!!set ',
  '!!binary ',
  '!!omap ',
  '!!timestamp ',
  '|',
  '>',
  '#',
  '---\n',
  '%YAML 1.1\n---\n',
  '~',
  '*',
  '(',
  '{a,b}',
];
const VALUES = [null, true, 0, -1, 1.5, '', ' ', 'halt', 'constructor', [], {}, [[]], [null], { goto: 'x' }];

/** Replaces one random value in the data with an unusual value, or with another part of the data. */
function replaceOneValue(data: object, random: Random): object {
  const slots: [Record<string, unknown>, string][] = [];
  JSON.stringify(data, function (key, value) {
    if (key) slots.push([this, key]);
    return value;
  });
  const [[holder, key], [donor, given]] = [random.pick(slots), random.pick(slots)];
  holder[random.oneIn(3) ? given : key] = structuredClone(random.oneIn(3) ? random.pick(VALUES) : donor[given]);
  return data;
}

/** A run must end if, after a few failures, every step passes and every halt is cleared. */
function stepToEnd(workflow: Workflow, random: Random): void {
  let state = initialWorkflowState(0);
  for (let moves = 0; remainingSteps(workflow, state).length; moves++) {
    assertThat(moves < 10 + 3 * workflow.steps.length, 'a run never ends');
    const failed = moves < 6 && random.oneIn(3) ? [{ problem: 'It failed.', next: 'fix it' }] : [];
    const moved = completeTransition(workflow, state.halt ? clearHalt(state) : state, { now: 1, unmet: [], failed });
    if ('state' in moved) state = JSON.parse(JSON.stringify(moved.state));
    assertThat(Object.values(state.usage?.rounds ?? {}).every(Number.isInteger), 'rounds are not counted', state.usage);
  }
}

export function workflow(scratch: string): Target {
  const file = join(scratch, 'fuzz.yml');
  const samples = readdirSync(join(ROOT, 'workflows'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  const parsed = samples.map((text) => parse(text));
  const base = loadWorkflow(join(ROOT, 'workflows/feature.yml'));
  const startAndStep = repositoryRunner(scratch);

  async function read(text: string): Promise<Workflow | string> {
    writeFileSync(file, text);
    const loaded = await resultOrRefusal(() => loadWorkflow(file, (name) => (name === 'feature' ? base : undefined)));
    return loaded instanceof BadInput ? loaded.message : loaded;
  }

  return {
    make(random) {
      if (random.oneIn(10)) return random.mutate(random.pick(samples), PIECES);
      if (random.oneIn(10)) return stringify(replaceOneValue(structuredClone(random.pick(parsed)), random));
      const text = random.expand(GRAMMAR, `name: fuzz\n‹head›steps:\n${random.some(4, () => '  - ‹step›\n').join('')}`);
      return random.oneIn(3) ? random.mutate(text, PIECES) : text;
    },

    async check(input, random) {
      const loaded = await read(input);
      const [how, text] = random.pick(Object.entries(encodingVariants(input)));
      assertSame(await read(text), loaded, `${how} changes what is read`);
      if (typeof loaded === 'string') {
        assertThat(
          loaded.startsWith(file) && /^:\d+:\d+: \S/.test(loaded.slice(file.length)),
          'an error names no line',
          loaded,
        );
        assertThat(
          !/undefined|\[object |call stack|is not a function/.test(loaded),
          'an error shows internals',
          loaded,
        );
        assertThat(loaded.length < 20_000, 'an error is too long to read', loaded.length);
        return false;
      }
      assertSame(JSON.parse(JSON.stringify(loaded)), loaded, 'the definition changes when it is stored');
      renderMermaidGraph(loaded);
      stepToEnd(loaded, random);
      if (random.oneIn(20)) await startAndStep(input);
      return true;
    },
  };
}
