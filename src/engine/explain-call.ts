import type { Effect } from '../effects/effect.ts';
import { UNKNOWN } from '../effects/program-call.ts';
import type { ToolAction } from '../effects/tool-action.ts';
import type { Project } from '../project/project.ts';
import { isWithin, relativePosixPath } from '../shared/files.ts';
import { maskArguments, maskSecrets } from '../shared/secrets/mask.ts';
import { loadProjectGates } from './custom-gates/project-gates.ts';
import { dispatch } from './dispatch.ts';
import type { GateDefinition, GateFinding, Verdict } from './gate.ts';
import { decisionFromFindings } from './run-gates.ts';

export interface CallExplanation {
  root: string;
  decision: Verdict['decision'];
  /** With paths from the root, and `…` for what only running the call would reveal. */
  effects: Effect[];
  /** An `off` or `untrusted` gate was not asked. */
  gates: { gate: string; verdict: Verdict['decision'] | 'off' | 'untrusted'; findings: GateFinding[] }[];
}

const TOOLS = { bash: 'Bash', powershell: 'PowerShell' };

/** What the hook would say to a call. Nothing is run or recorded, and no secret is in the result. */
export async function explainCall(
  action: ToolAction,
  project: Project,
  modules: readonly GateDefinition[],
): Promise<CallExplanation> {
  const { root, caller, workspace } = project;
  const tool = { name: action.type === 'shell' ? TOOLS[action.dialect] : 'Write', actions: [action] };
  const { verdict, effects } = await dispatch({ name: 'PreToolUse', cwd: caller.cwd, tool }, workspace, modules);
  const checking = (await loadProjectGates(project, modules)).filter(
    ({ check, on, custom }) => custom?.untrusted || (check && (on === 'every event' || on.includes('PreToolUse'))),
  );
  const whySkipped = (gate: string): 'untrusted' | 'off' =>
    checking.some(({ id, custom }) => id === gate && custom?.untrusted) ? 'untrusted' : 'off';
  const ids = new Set([...checking.map(({ id }) => id), ...verdict.findings.map(({ gate }) => gate)]);
  const gates = [...ids].map((gate) => {
    const findings = verdict.findings.filter((finding) => finding.gate === gate);
    const wasAsked = findings.length > 0 || gate in verdict.timings;
    return { gate, verdict: wasAsked ? decisionFromFindings(findings) : whySkipped(gate), findings };
  });
  const fromRoot = (path: string) => (isWithin(root, path) ? relativePosixPath(root, path) || '.' : path);
  const placed = effects.map((effect) => ({
    ...effect,
    path: fromRoot(effect.path),
    ...(effect.kind === 'move' && { from: fromRoot(effect.from) }),
  }));
  return masked({ root, decision: verdict.decision, effects: placed, gates });
}

/** Masks every text in a value. */
async function masked<T>(value: T, key = ''): Promise<T> {
  if (typeof value === 'string') return (await maskSecrets(value.replaceAll(UNKNOWN, '…'))) as T;
  if (key === 'argv')
    return (await maskArguments((value as string[]).map((word) => word.replaceAll(UNKNOWN, '…')))) as T;
  if (Array.isArray(value)) return (await Promise.all(value.map((item) => masked(item)))) as T;
  if (!value || typeof value !== 'object') return value;
  const fields = Object.entries(value).map(async ([name, field]) => [name, await masked(field, name)]);
  return Object.fromEntries(await Promise.all(fields));
}
