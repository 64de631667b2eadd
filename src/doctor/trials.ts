// Shows each gate at work, in the mode that the person's policy gives it.
import { tmpdir } from 'node:os';
import { reinstallAdvice } from '../base/origin.ts';
import type { Heard } from '../client/hook-call.ts';
import type { Module } from '../engine/api.ts';
import { listGates } from '../engine/user-gates/listing.ts';
import type { Mode } from '../policy/policy.ts';
import type { Project } from '../project/project.ts';
import { standingOf } from '../project/standing.ts';
import { fail, ok, type Result, warn } from './result.ts';
import { type Installed, Stage } from './stage.ts';
import { STORY, STORY_OPTIONS, STORY_POLICY, type Trial } from './story.ts';

const EXPECTED = {
  block: { outcome: 'refused', verb: 'refuses' },
  warn: { outcome: 'told', verb: 'warns of' },
} as const;

/** Why the gate would not judge a call in this project. */
function excuseOf({ id, guard }: Module, mode: Mode, project: Project): string | undefined {
  const { off, waivers } = standingOf(project);
  if (off === 'everywhere' || (off && !guard)) return 'switched off by `strut off`';
  if (mode === 'off') return 'turned off by policy';
  return waivers.some(({ gate, branch }) => gate === id && !branch) ? 'waived for now' : undefined;
}

function resultOf({ gate, what }: Trial, mode: Mode, { outcome, text }: Heard, next: string): Result {
  const said = text ? `The hook said: ${text}\n` : 'The hook passed it in silence.';
  if (!gate) {
    const problem = `Honest work does not pass: ${what}. ${said}`;
    return outcome === 'passed' ? ok('honest work', `passes ${what}`) : fail('honest work', { problem, next });
  }
  const expected = EXPECTED[mode === 'warn' ? 'warn' : 'block'];
  // Another gate may refuse the call that this one only warns of.
  const objects = [expected.outcome, 'refused'].includes(outcome) && text.includes(`[${gate}]`);
  if (objects && !text.includes('could not do its check')) return ok(gate, `${expected.verb} ${what}`);
  return fail(gate, { problem: `${gate} does not object to ${what}. ${said}`, next });
}

export async function tryGates(project: Project, modules: readonly Module[], installed: Installed): Promise<Result[]> {
  const gates: Record<string, { mode: Mode }> = {};
  const excuses = new Map<string | undefined, string | undefined>();
  const listed = await listGates(project, modules);
  for (const module of modules.filter(({ id }) => STORY.some(({ gate }) => gate === id))) {
    const mode = listed.find(({ id }) => id === module.id)?.mode ?? 'block';
    gates[module.id] = { ...STORY_OPTIONS[module.id], mode };
    excuses.set(module.id, excuseOf(module, mode, project));
  }
  const stage = new Stage(installed, project.workspace.caller.env);
  try {
    const resident = { ...STORY_POLICY.resident, enabled: project.policy.resident.enabled };
    if (!stage.open({ ...STORY_POLICY, resident, gates })) {
      const problem = `The gates were not tried, as no program may run from ${tmpdir()}.`;
      return [warn('gates', { problem, next: 'set TMPDIR to another folder, then run `strut doctor` again' })];
    }
    const next = reinstallAdvice(installed.layout.dir);
    return STORY.map((trial): Result => {
      trial.before?.(stage);
      const { gate = '' } = trial;
      const excuse = excuses.get(gate);
      if (excuse) return { check: gate, status: 'off', text: excuse };
      return resultOf(trial, gates[gate]?.mode ?? 'block', stage.fire(trial.call(stage)), next);
    });
  } finally {
    stage.close();
  }
}
