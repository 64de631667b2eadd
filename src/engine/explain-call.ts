import { isWithin, pathFrom } from '../base/files.ts';
import type { Action } from '../effects/action.ts';
import { UNKNOWN } from '../effects/call.ts';
import type { Effect } from '../effects/effect.ts';
import type { Project } from '../project/project.ts';
import { maskArguments, maskSecrets } from '../secrets/mask.ts';
import type { GateFinding, Module, Verdict } from './api.ts';
import { decide, dispatch } from './dispatch.ts';
import { gatesOf } from './user-gates/gates.ts';

export interface Explanation {
  root: string;
  decision: Verdict['decision'];
  /** With paths from the root, and `…` for what only running the call would reveal. */
  effects: Effect[];
  /** An `off` or `untrusted` gate was not asked. */
  gates: { gate: string; verdict: Verdict['decision'] | 'off' | 'untrusted'; findings: GateFinding[] }[];
}

const TOOLS = { bash: 'Bash', powershell: 'PowerShell' };

/** What the hook would say to a call. Nothing is run or recorded, and no secret is in the result. */
export async function explainCall(action: Action, project: Project, modules: readonly Module[]): Promise<Explanation> {
  const { root, workspace } = project;
  const tool = { name: action.type === 'shell' ? TOOLS[action.dialect] : 'Write', actions: [action] };
  const { verdict, effects } = await dispatch(
    { name: 'PreToolUse', cwd: workspace.caller.cwd, tool },
    workspace,
    modules,
  );
  const checking = (await gatesOf(project, modules)).filter(
    ({ check, on, own }) => own?.untrusted || (check && (on === 'every event' || on.includes('PreToolUse'))),
  );
  const whyUnasked = (gate: string): 'untrusted' | 'off' =>
    checking.some(({ id, own }) => id === gate && own?.untrusted) ? 'untrusted' : 'off';
  const gates = [...new Set([...checking.map(({ id }) => id), ...verdict.findings.map(({ gate }) => gate)])].map(
    (gate) => {
      const findings = verdict.findings.filter((finding) => finding.gate === gate);
      return {
        gate,
        verdict: findings.length || gate in verdict.timings ? decide(findings) : whyUnasked(gate),
        findings,
      };
    },
  );
  const near = (path: string) => (isWithin(root, path) ? pathFrom(root, path) || '.' : path);
  const placed = effects.map((effect) => ({
    ...effect,
    path: near(effect.path),
    ...(effect.kind === 'move' && { from: near(effect.from) }),
  }));
  return shown({ root, decision: verdict.decision, effects: placed, gates });
}

/** Masks every text in a value. */
async function shown<T>(value: T, key = ''): Promise<T> {
  if (typeof value === 'string') return (await maskSecrets(value.replaceAll(UNKNOWN, '…'))) as T;
  if (key === 'argv')
    return (await maskArguments((value as string[]).map((word) => word.replaceAll(UNKNOWN, '…')))) as T;
  if (Array.isArray(value)) return (await Promise.all(value.map((item) => shown(item)))) as T;
  if (!value || typeof value !== 'object') return value;
  const fields = Object.entries(value).map(async ([name, field]) => [name, await shown(field, name)]);
  return Object.fromEntries(await Promise.all(fields));
}
