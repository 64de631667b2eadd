// Records which change each spec was written for, so that a new run does not overwrite an earlier change's spec.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Project } from '../project/project.ts';
import { specMatchScore } from '../project/repo/branch-spec-names.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { ensureStrutDir } from '../project/store/state-folders.ts';
import { readText } from '../shared/files.ts';
import { sha256 } from '../shared/hash.ts';
import { type Problem, run as runCommand } from '../shared/problem.ts';
import { projectStateDir } from './contracts/output-store.ts';
import type { WorkflowStep } from './definition/workflow.ts';
import { PIPELINE_DIR } from './outputs.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { topicSlug, type WorkflowRun } from './workflow-run.ts';

const ownerFile = (project: Project, spec: string): string =>
  join(projectStateDir(project, 'specs'), `v1-${sha256(spec)}`);

/** When a step that will write a new spec opens, records the hash of the run's change as that spec's owner. */
export async function recordSpecOwner(project: Project, run: WorkflowRun, step: WorkflowStep): Promise<void> {
  if (!run.change || !(step.completion?.require_spec || step.allow?.write.includes('spec'))) return;
  const { path, written } = await new ProjectInspector(project, run, project.checkout).spec();
  if (written) return;
  const file = ownerFile(project, path);
  ensureStrutDir(project.store.dir);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, sha256(run.change));
}

async function trunkBranch(checkout: Checkout): Promise<string> {
  for (const ref of (await checkout.worktree.refs()).keys()) {
    const name = ref.replace('refs/heads/', '');
    if (name !== ref && (await checkout.isProtected(name))) return name;
  }
  return 'main';
}

/** A problem if the run's spec was written by a run for another change. A spec that the person wrote is fine. */
export async function leftoverSpecProblem(project: Project, run: WorkflowRun): Promise<Problem | undefined> {
  const { checkout } = project;
  if (!run.change || !checkout) return undefined;
  const { path, written } = await new ProjectInspector(project, run, checkout).spec();
  const change = written && readText(ownerFile(project, path));
  if (!change || change === sha256(run.change)) return undefined;
  const { name, isProtected } = await checkout.branch();
  const remedy = isProtected
    ? `${runCommand('mv', path, `${PIPELINE_DIR}/`)}, from where it is archived`
    : runCommand('git', 'switch', await trunkBranch(checkout));
  return {
    problem: `${path}${isProtected ? '' : `, on branch ${name},`} is the spec of an earlier change, which this one would overwrite.`,
    next: `${remedy}, then start again`,
  };
}

/**
 * Whether a starting run works from this spec. On a protected branch an uncommitted spec may belong to other work, so
 * it counts only if its name matches the change or it was written for that change.
 */
export async function isSpecOfRun(project: Project, run: WorkflowRun, spec: string): Promise<boolean> {
  if (!(await project.checkout?.branch())?.isProtected) return true;
  return (
    specMatchScore(basename(spec, '.md'), topicSlug(run)) > 0 ||
    readText(ownerFile(project, spec)) === sha256(run.change ?? '')
  );
}
