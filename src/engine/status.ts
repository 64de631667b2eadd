import { join } from 'node:path';
import { BadInput } from '../base/errors.ts';
import type { Problem } from '../base/problem.ts';
import { SessionClaims } from '../claims/session-claims.ts';
import type { Project } from '../project/project.ts';
import { type Standing, standingOf } from '../project/standing.ts';
import type { Branch } from '../repo/branch.ts';
import type { FileClass } from '../repo/file-class.ts';
import { taskIdIn } from '../repo/names.ts';
import { activeRun } from '../workflow/active-run.ts';
import type { GateFinding, Module } from './api.ts';
import { dispatch } from './dispatch.ts';
import { untrustedKeys } from './seats.ts';

export interface Status extends Standing {
  root: string;
  /** Null outside git. */
  branch: Branch | null;
  spec: string | null;
  task: string | null;
  workflow: { name: string; step: string; missing: Problem[] } | null;
  trusted: boolean;
  /** Keys of the project's policy that cannot weaken the guards until it is trusted. */
  untrusted: string[];
  /** What the gates would say now to a change of each kind, tried on `path`. */
  changes: { kind: FileClass; path: string; refused: boolean; findings: GateFinding[] }[];
}

const STAND_INS = { source: 'src/main.js', test: 'tests/main.test.js', docs: 'README.md' } as const;

export async function statusOf(project: Project, modules: readonly Module[]): Promise<Status> {
  const { root, checkout, loaded } = project;
  const standing = standingOf(project);
  if (loaded.broken) {
    const outcome = standing.off ? 'but strut is off' : 'so every change is refused';
    throw new BadInput(`The policy cannot be read, ${outcome}.\n${loaded.broken.cause}`);
  }
  const [branch, spec, run, files = []] = await Promise.all([
    checkout?.branch(),
    checkout?.spec(),
    activeRun(project),
    checkout?.worktree.filesUnder(''),
  ]);
  const conflicts = await checkout?.worktree.conflicts();

  const changes: Status['changes'] = [];
  for (const [kind, standIn] of Object.entries(STAND_INS) as [FileClass, string][]) {
    const path = files.find((file) => !conflicts?.has(file) && project.classOf(file) === kind) ?? standIn;
    const tool = { name: 'Write', actions: [{ type: 'write' as const, path: join(root, path) }] };
    const { verdict } = await dispatch({ name: 'PreToolUse', cwd: root, tool }, project.workspace, modules);
    changes.push({ kind, path, refused: ['deny', 'ask'].includes(verdict.decision), findings: verdict.findings });
  }
  return {
    root,
    branch: branch ?? null,
    spec: spec?.document ?? null,
    task: taskIdIn(branch?.name ?? '') ?? (await new SessionClaims(project, undefined).own()) ?? null,
    workflow: run ? { name: run.name, step: run.step.id, missing: await run.missing() } : null,
    ...standing,
    trusted: await project.isTrusted(),
    untrusted: await untrustedKeys(
      project,
      modules.filter(({ guard }) => guard),
    ),
    changes,
  };
}
