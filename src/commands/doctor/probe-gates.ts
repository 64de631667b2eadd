// Shows each gate at work, in the mode that the person's policy gives it.

import { tmpdir } from 'node:os';
import { listGates } from '../../engine/custom-gates/list-gates.ts';
import type { GateDefinition, GateProbe } from '../../engine/gate.ts';
import type { HookResult } from '../../hook/claude-code/simulate-hook.ts';
import { bashCall, stopCall, writeCall } from '../../hook/claude-code/simulate-hook.ts';
import { activeOverrides } from '../../project/active-overrides.ts';
import type { Mode } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { reinstallAdvice } from '../../shared/install-source.ts';
import { type DoctorResult, fail, ok, warn } from './result.ts';
import { DoctorSandbox, type WorkingInstall } from './sandbox.ts';
import { SOURCE_TEXT, STAGES, scenarioPolicy } from './scenario.ts';

const EXPECTED = {
  block: { outcome: 'refused', verb: 'refuses' },
  warn: { outcome: 'told', verb: 'warns of' },
} as const;

/** Why the gate would not check a call in this project. */
function reasonOff({ id, guard }: GateDefinition, mode: Mode, project: Project): string | undefined {
  const { off, waivers } = activeOverrides(project);
  if (off === 'everywhere' || (off && !guard)) return 'switched off by `strut off`';
  if (mode === 'off') return 'turned off by policy';
  return waivers.some(({ gate, branch }) => gate === id && !branch) ? 'waived for now' : undefined;
}

const quoted = ({ text }: HookResult): string => (text ? `The hook said: ${text}\n` : 'The hook passed it in silence.');

function gateResult(id: string, { description }: GateProbe, mode: Mode, heard: HookResult, next: string): DoctorResult {
  const expected = EXPECTED[mode === 'warn' ? 'warn' : 'block'];
  // Another gate may refuse the call that this one only warns of.
  const objects = [expected.outcome, 'refused'].includes(heard.outcome) && heard.text.includes(`[${id}]`);
  if (objects && !heard.text.includes('could not do its check')) return ok(id, `${expected.verb} ${description}`);
  return fail(id, { problem: `${id} does not object to ${description}. ${quoted(heard)}`, next });
}

function tryCall(sandbox: DoctorSandbox, call: GateProbe['call']): HookResult {
  if ('write' in call) return sandbox.callHook(writeCall(sandbox.path(call.write), call.content ?? SOURCE_TEXT));
  return sandbox.callHook('bash' in call ? bashCall(call.bash) : stopCall(call.stop));
}

export async function probeGates(
  project: Project,
  builtIn: readonly GateDefinition[],
  installed: WorkingInstall,
): Promise<DoctorResult[]> {
  const listed = await listGates(project, builtIn);
  const probed = builtIn.flatMap((gate, at) =>
    gate.probe ? { gate, probe: gate.probe, mode: listed[at]?.mode ?? 'block' } : [],
  );
  const gates = Object.fromEntries(probed.map(({ gate, probe, mode }) => [gate.id, { ...probe.options, mode }]));
  const policy = scenarioPolicy(installed.node);
  const resident = { ...policy.resident, enabled: project.policy.resident.enabled };
  const next = reinstallAdvice(installed.layout.dir);
  const sandbox = new DoctorSandbox(installed, project.caller.env);

  function tryGate({ gate, probe, mode }: (typeof probed)[number]): DoctorResult {
    if (probe.setUp) sandbox.runShell(probe.setUp);
    const off = reasonOff(gate, mode, project);
    const heard = off ? undefined : tryCall(sandbox, probe.call);
    sandbox.writeFiles(probe.fix ?? {});
    return heard ? gateResult(gate.id, probe, mode, heard, next) : { check: gate.id, status: 'off', text: `${off}` };
  }

  function tryHonestWork({ description, call }: Pick<GateProbe, 'description' | 'call'>): DoctorResult {
    const heard = tryCall(sandbox, call);
    if (heard.outcome === 'passed') return ok('honest work', `passes ${description}`);
    return fail('honest work', { problem: `Honest work does not pass: ${description}. ${quoted(heard)}`, next });
  }

  try {
    if (!sandbox.setUp({ ...policy, resident, gates })) {
      const problem = `The gates were not tried, as no program may run from ${tmpdir()}.`;
      return [warn('gates', { problem, next: 'set TMPDIR to another folder, then run `strut doctor` again' })];
    }
    return Object.entries(STAGES).flatMap(([stage, { files = {}, setUp, honest }]) => {
      sandbox.writeFiles(files);
      if (setUp) sandbox.runShell(setUp);
      const due = probed.filter(({ probe }) => probe.stage === stage);
      return [
        ...due.filter(({ probe }) => !probe.setUp).map(tryGate),
        ...(honest ? [tryHonestWork(honest)] : []),
        ...due.filter(({ probe }) => probe.setUp).map(tryGate),
      ];
    });
  } finally {
    sandbox.close();
  }
}
