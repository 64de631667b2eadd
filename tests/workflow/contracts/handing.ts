import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatProblem } from '../../../src/shared/problem.ts';
import { loadActiveRun } from '../../../src/workflow/active-run.ts';
import type { Files } from '../../support/repo.ts';
import { asPerson, must, workflow } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';

export const SCAN = {
  summary: 'The cart adds prices.',
  files: [{ path: 'src/cart.js', layer: 'server', role: 'change' }],
  new_files: [],
  patterns: [],
  risk_signals: [],
  rules_gaps: [],
};
export const PASS = { verdict: 'PASS', summary: 'It does what the spec says.', findings: [] };
export const NO_TRUTH = { proposals: false, decisions: [], system_map: [], rules: [] };

export const owing = (id: string, contract = id) => ({
  id,
  agent: `${id}-agent`,
  completion: { require_contract: contract },
});
export const CLASSIFY = {
  id: 'classification',
  run: 'classify',
  completion: { require_contract: 'classification' },
  sets: 'all',
};
export const LAST = { id: 'last' };

export async function start(s: Scene, steps: object[], more: object = {}): Promise<Scene> {
  s.repo.put({ 'workflows/flow.yml': JSON.stringify({ name: 'flow', steps, ...more }) });
  await must(workflow(s, 'start', 'flow', '--change', 'Add a discount'));
  return s;
}

export async function running(steps: object[], files: Files = {}): Promise<Scene> {
  const s = scene('ready');
  s.repo.put({ 'src/cart.js': 'export const total = 0;\n', ...files });
  await start(s, steps);
  await must(s.person('workflow', 'include', '.'));
  return s;
}

/** A run in a folder without git, which is quicker for tests that do not depend on git. */
export function inFolder(steps: object[], files: Files = {}): Promise<Scene> {
  const s = scene();
  s.repo.put({ 'src/cart.js': 'export const total = 0;\n', ...files });
  return start(s, steps);
}

/** A subagent's Write of `.pipeline/NAME.json`, made if it passes. A null is the main session. */
export async function hand(s: Scene, name: string, value: unknown, agent: string | null = `${name}-agent`) {
  const [file, content] = [`.pipeline/${name}.json`, typeof value === 'string' ? value : JSON.stringify(value)];
  const answer = await s.call('Write', { file_path: join(s.dir, file), content }, { agent_type: agent });
  if (answer.decision === 'pass') s.repo.put({ [file]: content });
  return answer;
}

export const missing = (s: Scene): Promise<string> =>
  asPerson(s, async (project) =>
    ((await (await loadActiveRun(project))?.unmetRequirements()) ?? []).map(formatProblem).join('\n'),
  );

export const complete = (s: Scene) => must(workflow(s, 'complete'));

export const read = (s: Scene, file: string): string => readFileSync(join(s.dir, file), 'utf8');
