// Checks a range as one commit of all its changes, and as a push of each of its commits.

import { devNull } from 'node:os';
import type { ToolAction } from '../../effects/tool-action.ts';
import { dispatch } from '../../engine/dispatch.ts';
import type { GateDefinition, GateFinding } from '../../engine/gate.ts';
import { resolveGateConfig } from '../../engine/gate-config.ts';
import { mergePolicy, type Policy } from '../../project/policy/policy.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { gitLocations } from '../../project/state-keys.ts';
import { relocateStateIfMoved } from '../../project/state-location.ts';
import { Grants } from '../../project/store/grants.ts';
import type { Workspace } from '../../project/workspace.ts';
import { type Env, isAgent, strutDir } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { loadBaseModules } from './base-modules.ts';
import { loadPolicyAtCommit } from './base-policy.ts';
import { FixedWorktreeWorkspace, gitCommitToolAction } from './gates.ts';
import type { RangeProgress } from './prove-range.ts';
import { type CommitRange, findRange } from './range.ts';
import { buildRangeReport } from './report.ts';
import { SquashedWorktree } from './squashed-worktree.ts';

export interface RangeOptions {
  base: string;
  branch?: string;
  trustBase?: boolean;
  /** Set to prove HEAD as well, which runs the project's code. */
  prove?: RangeProgress;
}

/** Collects a gate's error. Dispatch would turn it into a finding, which for a gate that only warns is a pass. */
const collectingErrors = (gate: GateDefinition, failures: unknown[]): GateDefinition => ({
  ...gate,
  async check(context) {
    try {
      return await gate.check?.(context);
    } catch (error) {
      failures.push(error);
    }
  },
});

/** The gate `proof` looks up recorded proofs, which CI has none of. So one is made here, and reported in its name. */
async function runProofGate(
  env: Env,
  real: Worktree,
  range: CommitRange,
  policy: Policy,
  modules: readonly GateDefinition[],
  progress: RangeProgress,
) {
  const gate = modules.find(({ id }) => id === 'proof');
  const config = gate && resolveGateConfig(gate, policy);
  if (!config) progress.onProgress?.("The base's policy turns this gate off, so nothing is proved.");
  if (!config || !range.commits) return undefined;
  const { proof, problems } = await (await import('./prove-range.ts')).proveRange(env, real, range, policy, progress);
  const findings = problems.map((it): GateFinding => ({ ...it, gate: gate.id, mode: config.mode, root: real.root }));
  return { gate, proof, findings };
}

async function runRangeGates(
  callerEnv: Env,
  real: Worktree,
  options: RangeOptions,
  modules: readonly GateDefinition[],
) {
  const { root, git } = real;
  // With no strut folder, there is no waiver, `off`, global policy or module, and nothing is written.
  const env = { ...git.env, [CLIENT_ENV.configDir]: devNull };
  const range = await findRange(real, options);
  const base = await loadPolicyAtCommit(real, range.base, options.base, env);
  const policy = mergePolicy(base.policy, {
    gates: Object.fromEntries(modules.map(({ id, ciOptions }) => [id, { ...ciOptions }])),
  });
  const view = new SquashedWorktree(real, range);
  const workspace = new FixedWorktreeWorkspace({ cwd: root, env }, view, { policy, global: policy });
  const trusted = options.trustBase || new Grants(strutDir(git.env), real.commonDir).trusts(base.content.digest);
  const custom = await loadBaseModules(workspace.project, base.content, modules, trusted);
  const failures: unknown[] = [];
  const gates = modules
    .filter(
      (gate) => gate.ci && resolveGateConfig(gate, policy) && (gate.ci !== 'direct commits' || range.isDirectToBranch),
    )
    .map((gate) => collectingErrors(gate, failures));

  const findingsOf = async (action: ToolAction, selected: GateDefinition[]) => {
    const tool = { name: 'git', actions: [action] };
    return (await dispatch({ name: 'PreToolUse', sender: 'ci', cwd: root, tool }, workspace, selected)).verdict
      .findings;
  };
  const refspecs = [`${range.tip}:refs/range`];
  const effect = { kind: 'push', path: root, remote: '', refspecs, held: { base: range.base } } as const;
  const perCommit = gates.filter(({ ci }) => ci === 'each commit');
  const findings = await Promise.all([
    findingsOf({ type: 'git', command: 'git push', effect }, perCommit),
    findingsOf(gitCommitToolAction(root), [...gates.filter(({ ci }) => ci !== 'each commit'), ...custom.gates]),
  ]);
  if (failures.length) throw failures[0];
  const rules = policy.rules.map(({ id, message }) => ({ id, description: message }));
  const proved = options.prove && (await runProofGate(callerEnv, real, range, policy, modules, options.prove));
  const ran = [...gates, ...(proved ? [proved.gate] : []), ...rules, ...custom.gates];
  const found = [...findings.flat(), ...(proved?.findings ?? []), ...custom.warnings];
  return buildRangeReport(view, range, ran, found, proved?.proof);
}

/** Throws only where it cannot check the range, so that exit 1 always means a finding. */
export async function checkRange(workspace: Workspace, options: RangeOptions, modules: readonly GateDefinition[]) {
  const { cwd, env } = workspace.caller;
  if (options.trustBase && isAgent(env))
    throw new BadInput(
      'An agent cannot give `--trust-base`. Next: leave it out, or have the person type `strut trust`',
    );
  const worktree = workspace.worktreeAt(resolveRealPath(cwd));
  if (!worktree)
    throw new BadInput(
      `${cwd} is in no git checkout. Next: run this where the work is checked out, with its .git folder`,
    );
  // The trust in its modules may be stored under an earlier path.
  for (const location of gitLocations(worktree)) await relocateStateIfMoved(workspace.store, location);
  return runRangeGates(env, worktree, options, modules).catch((error) => {
    throw error instanceof Refused ? new BadInput(error.message) : error;
  });
}
