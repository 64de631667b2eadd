// Shows each gate at work, in the mode that the person's policy gives it.
import { tmpdir } from 'node:os';
import { listGates } from '../../engine/custom-gates/list-gates.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import type { HookResult } from '../../hook/claude-code/simulate-hook.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import type { Mode } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { type DoctorResult, fail, ok, warn } from './result.ts';
import { DoctorSandbox, type WorkingInstall } from './sandbox.ts';
import { SCENARIO, SCENARIO_GATE_OPTIONS, SCENARIO_POLICY, type ScenarioStep } from './scenario.ts';

const EXPECTED = {
  block: { outcome: 'refused', verb: 'refuses' },
  warn: { outcome: 'told', verb: 'warns of' },
} as const;

/** Why the gate would not judge a call in this project. */
function excuseOf({ id, guard }: GateDefinition, mode: Mode, project: Project): string | undefined {
  const { off, waivers } = activeOverrides(project);
  if (off === 'everywhere' || (off && !guard)) return 'switched off by `strut off`';
  if (mode === 'off') return 'turned off by policy';
  return waivers.some(({ gate, branch }) => gate === id && !branch) ? 'waived for now' : undefined;
}

function resultOf(
  { gate, description: what }: ScenarioStep,
  mode: Mode,
  { outcome, text }: HookResult,
  next: string,
): DoctorResult {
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

export async function probeGates(
  project: Project,
  modules: readonly GateDefinition[],
  installed: WorkingInstall,
): Promise<DoctorResult[]> {
  const gates: Record<string, { mode: Mode }> = {};
  const excuses = new Map<string | undefined, string | undefined>();
  const listed = await listGates(project, modules);
  for (const module of modules.filter(({ id }) => SCENARIO.some(({ gate }) => gate === id))) {
    const mode = listed.find(({ id }) => id === module.id)?.mode ?? 'block';
    gates[module.id] = { ...SCENARIO_GATE_OPTIONS[module.id], mode };
    excuses.set(module.id, excuseOf(module, mode, project));
  }
  const stage = new DoctorSandbox(installed, project.caller.env);
  try {
    const resident = { ...SCENARIO_POLICY.resident, enabled: project.policy.resident.enabled };
    if (!stage.setUp({ ...SCENARIO_POLICY, resident, gates })) {
      const problem = `The gates were not tried, as no program may run from ${tmpdir()}.`;
      return [warn('gates', { problem, next: 'set TMPDIR to another folder, then run `strut doctor` again' })];
    }
    const next = reinstallAdvice(installed.layout.dir);
    return SCENARIO.map((trial): DoctorResult => {
      trial.before?.(stage);
      const { gate = '' } = trial;
      const excuse = excuses.get(gate);
      if (excuse) return { check: gate, status: 'off', text: excuse };
      return resultOf(trial, gates[gate]?.mode ?? 'block', stage.callHook(trial.call(stage)), next);
    });
  } finally {
    stage.close();
  }
}
