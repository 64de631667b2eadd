// Judges a range as one commit of all its changes, and as a push of each of its commits.
import { devNull } from 'node:os';
import { isAgent, strutDir } from '../base/caller.ts';
import { BadInput, Refused } from '../base/errors.ts';
import { realLocation } from '../base/files.ts';
import type { Action } from '../effects/action.ts';
import type { Module } from '../engine/api.ts';
import { dispatch } from '../engine/dispatch.ts';
import { seatOf } from '../engine/seats.ts';
import { overlay } from '../policy/policy.ts';
import { followMoves, gitPlaces } from '../project/place.ts';
import type { Workspace } from '../project/workspace.ts';
import type { Worktree } from '../repo/worktree.ts';
import { Grants } from '../store/grants.ts';
import { baseModules } from './base-modules.ts';
import { policyAt } from './base-policy.ts';
import { commitIn, diffGates, ViewedWorkspace } from './gates.ts';
import { findRange } from './range.ts';
import { type RangeReport, reportOf } from './report.ts';
import { Squashed } from './squashed.ts';

export interface RangeOptions {
  base: string;
  branch?: string;
  trustBase?: boolean;
}

const BY_COMMIT = 'secret-scan';

/** This job is the scan, and `red` asks for a run that strut saw on the machine of the author. */
const WITHOUT_RECORDS = { gates: { [BY_COMMIT]: { require_ci: false }, 'test-first': { require: 'written' } } };

/** The dispatch would make a finding of it, which for a gate that only warns is a pass. */
const notingFailure = (gate: Module, failures: unknown[]): Module => ({
  ...gate,
  async check(context) {
    try {
      return await gate.check?.(context);
    } catch (error) {
      failures.push(error);
    }
  },
});

async function judge(real: Worktree, options: RangeOptions, modules: readonly Module[]): Promise<RangeReport> {
  const { root, git } = real;
  // With strut's folder nowhere, there is no waiver, `off`, global policy or module, and nothing is written.
  const env = { ...git.env, CLAUDE_CONFIG_DIR: devNull };
  const range = await findRange(real, options);
  const base = await policyAt(real, range.base, options.base, env);
  const policy = overlay(base.policy, WITHOUT_RECORDS);
  const view = new Squashed(real, range);
  const workspace = new ViewedWorkspace({ cwd: root, env }, view, { policy, global: policy });
  const trusted = options.trustBase || new Grants(strutDir(git.env), real.commonDir).trusts(base.content.digest);
  const own = await baseModules(workspace.project, base.content, modules, trusted);
  const failures: unknown[] = [];
  const gates = diffGates(modules)
    .filter((gate) => seatOf(gate, policy) && (gate.id !== 'branch' || range.isDirect))
    .map((gate) => notingFailure(gate, failures));

  const findingsOf = async (action: Action, sitting: Module[]) => {
    const tool = { name: 'git', actions: [action] };
    return (await dispatch({ name: 'PreToolUse', sender: 'ci', cwd: root, tool }, workspace, sitting)).verdict.findings;
  };
  const refspecs = [`${range.tip}:refs/range`];
  const effect = { kind: 'push', path: root, remote: '', refspecs, held: { base: range.base } } as const;
  const findings = await Promise.all([
    findingsOf(
      { type: 'git', command: 'git push', effect },
      gates.filter(({ id }) => id === BY_COMMIT),
    ),
    findingsOf(commitIn(root), [...gates.filter(({ id }) => id !== BY_COMMIT), ...own.gates]),
  ]);
  if (failures.length) throw failures[0];
  const rules = policy.rules.map(({ id, message }) => ({ id, description: message }));
  return reportOf(view, range, [...gates, ...rules, ...own.gates], [...findings.flat(), ...own.warnings]);
}

/** Throws only where it cannot judge, so that exit 1 always means a finding. */
export async function judgeRange(workspace: Workspace, options: RangeOptions, modules: readonly Module[]) {
  const { cwd, env } = workspace.caller;
  if (options.trustBase && isAgent(env))
    throw new BadInput(
      'An agent cannot give `--trust-base`. Next: leave it out, or have the person type `strut trust`',
    );
  const worktree = workspace.worktreeAt(realLocation(cwd));
  if (!worktree)
    throw new BadInput(
      `${cwd} is in no git checkout. Next: run this where the work is checked out, with its .git folder`,
    );
  // The trust in its modules may be stored under an earlier path.
  for (const place of gitPlaces(worktree)) await followMoves(workspace.store, place);
  return judge(worktree, options, modules).catch((error) => {
    throw error instanceof Refused ? new BadInput(error.message) : error;
  });
}
