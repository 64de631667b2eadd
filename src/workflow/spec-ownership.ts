// A run takes the spec and the branch that it finds. Those of another change must not be taken.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Project } from '../project/project.ts';
import { specMatchScore } from '../project/repo/branch-spec-names.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { ensureStrutDir } from '../project/store/state-folders.ts';
import { readText } from '../shared/files.ts';
import { sha256 } from '../shared/hash.ts';
import { type Problem, run as running } from '../shared/problem.ts';
import { projectStateDir } from './contracts/output-store.ts';
import type { WorkflowStep } from './definition/workflow.ts';
import { PIPELINE_DIR } from './outputs.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { topicSlug, type WorkflowRun } from './workflow-run.ts';

const noteOn = (project: Project, spec: string): string =>
  join(projectStateDir(project, 'specs'), `v1-${sha256(spec)}`);

/** As a step opens that is to write a new spec, notes which change it is for. */
export async function recordSpecOwner(project: Project, run: WorkflowRun, step: WorkflowStep): Promise<void> {
  if (!run.change || !step.completion?.require_spec) return;
  const { path, written } = await new ProjectInspector(project, run, project.checkout).spec();
  if (written) return;
  const note = noteOn(project, path);
  ensureStrutDir(project.store.dir);
  mkdirSync(dirname(note), { recursive: true });
  writeFileSync(note, sha256(run.change));
}

async function trunkOf(checkout: Checkout): Promise<string> {
  for (const ref of (await checkout.worktree.refs()).keys()) {
    const name = ref.replace('refs/heads/', '');
    if (name !== ref && (await checkout.isProtected(name))) return name;
  }
  return 'main';
}

/** A spec that the person wrote, or that a run wrote for this very change, is no obstacle. */
export async function leftoverSpecProblem(project: Project, run: WorkflowRun): Promise<Problem | undefined> {
  const { checkout } = project;
  if (!run.change || !checkout) return undefined;
  const { path, written } = await new ProjectInspector(project, run, checkout).spec();
  const change = written && readText(noteOn(project, path));
  if (!change || change === sha256(run.change)) return undefined;
  const { name, isProtected } = await checkout.branch();
  const way = isProtected
    ? `${running('mv', path, `${PIPELINE_DIR}/`)}, from where it is archived`
    : running('git', 'switch', await trunkOf(checkout));
  return {
    problem: `${path}${isProtected ? '' : `, on branch ${name},`} is the spec of an earlier change, which this one would overwrite.`,
    next: `${way}, then start again`,
  };
}

/**
 * Whether a run that is starting works from this spec. On a protected branch, a draft may as well be the person's
 * for some other change, so there it has to bear the change's name or have been written for it.
 */
export async function isSpecOfRun(project: Project, run: WorkflowRun, spec: string): Promise<boolean> {
  if (!(await project.checkout?.branch())?.isProtected) return true;
  return (
    specMatchScore(basename(spec, '.md'), topicSlug(run)) > 0 ||
    readText(noteOn(project, spec)) === sha256(run.change ?? '')
  );
}
