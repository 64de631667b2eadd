import type { Effect } from '../effects/effect.ts';
import { effectsOf } from '../effects/effects-of.ts';
import type { Project, ProjectFinder } from '../project/project.ts';
import { isAgent } from '../shared/caller.ts';
import { resolveRealPath } from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import { assumedProject } from './assumed-project.ts';
import { createGateContext } from './context.ts';
import { loadProjectGates } from './custom-gates/project-gates.ts';
import type { HookEvent } from './event.ts';
import type { DryRun, GateContext, GateDefinition, GateFinding, Verdict } from './gate.ts';
import { pendingPolicyNotice, pendingPolicyWouldHelp } from './pending-policy.ts';
import { decisionFromFindings, runGates } from './run-gates.ts';
/** One project's view of an event, and that project's gates. */
export interface ProjectGates {
  context: GateContext;
  gates: readonly GateDefinition[];
}

export interface DispatchResult {
  verdict: Verdict;
  effects: Effect[];
  projects: ProjectGates[];
}

/**
 * Runs the built-in gates, and those that each project adds, on an event. It changes and records nothing, so it also
 * serves dry runs. `adapt` may replace each gate first.
 */
export async function dispatch(
  event: HookEvent,
  workspace: ProjectFinder,
  builtIn: readonly GateDefinition[],
  adapt?: (gate: GateDefinition) => GateDefinition,
): Promise<DispatchResult> {
  const { caller } = workspace;
  const environment = { ...caller, cwd: event.cwd, worktreeAt: (path: string) => workspace.worktreeAt(path) };
  const actions = event.tool?.actions ?? [];
  const effects = (await Promise.all(actions.map((action) => effectsOf(action, environment)))).flat();
  const verdict: Verdict = { decision: 'pass', findings: [], waived: [], notes: [], timings: {} };
  const projects: ProjectGates[] = [];
  for (const [project, own] of await groupByProject(event, effects, workspace)) {
    const context = createGateContext(event, await assumedProject(event, project, own, builtIn), own, effects);
    const loaded = await loadProjectGates(project, builtIn);
    const gates = adapt ? loaded.map(adapt) : loaded;
    await runGates(context, gates, verdict);
    if (await pendingPolicyWouldHelp(context, builtIn, verdict)) verdict.notes.push(pendingPolicyNotice(project));
    projects.push({ context, gates });
  }
  // Only Claude Code can put a call to the person. Under an agent, it has asked by the time that git runs its hook.
  const cannotAsk = event.sender === 'cursor' || (event.sender === 'git' && !isAgent(caller.env));
  if (cannotAsk) verdict.findings = verdict.findings.map(convertAskToDeny);
  verdict.decision = decisionFromFindings(verdict.findings);
  return { verdict, effects, projects };
}

export const createDryRun =
  (workspace: ProjectFinder, builtIn: readonly GateDefinition[]): DryRun =>
  async (event) =>
    (await dispatch(event, workspace, builtIn)).verdict;

/** Each path is checked by the project that really holds it. An event without paths belongs to its folder's project. */
async function groupByProject(event: HookEvent, effects: Effect[], workspace: ProjectFinder) {
  const grouped = new Map<Project, Effect[]>();
  for (const effect of effects) getOrCompute(grouped, await workspace.projectAt(effect.path), () => []).push(effect);
  return grouped.size ? grouped : grouped.set(await workspace.projectAt(resolveRealPath(event.cwd)), []);
}

function convertAskToDeny(finding: GateFinding): GateFinding {
  if (!finding.ask || finding.mode !== 'block') return finding;
  const allow = `strut cannot ask here, so the person allows it with \`strut waive ${finding.gate} --for 5m --reason WHY\``;
  return { ...finding, ask: false, next: `${finding.next.replace(/\.$/, '')}. ${allow}` };
}
