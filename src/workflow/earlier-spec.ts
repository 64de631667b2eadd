// A run takes the spec and the branch that it finds. Those of another change must not be taken.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readText } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { type Problem, run as running } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../repo/checkout.ts';
import { fit } from '../repo/names.ts';
import { ensureStrutDir } from '../store/folder.ts';
import { keptFolder } from './contracts/records.ts';
import type { Step } from './definition/workflow.ts';
import { PIPELINE } from './outputs.ts';
import { Observer } from './requirements/observer.ts';
import { type Run, topicOf } from './run.ts';

const noteOn = (project: Project, spec: string): string => join(keptFolder(project, 'specs'), `v1-${sha256(spec)}`);

/** As a step opens that is to write a new spec, notes which change it is for. */
export async function noteSpec(project: Project, run: Run, step: Step): Promise<void> {
  if (!run.change || !step.completion?.require_spec) return;
  const { path, written } = await new Observer(project, run, project.checkout).spec();
  if (written) return;
  const note = noteOn(project, path);
  ensureStrutDir(project.workspace.store.dir);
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
export async function earlierSpec(project: Project, run: Run): Promise<Problem | undefined> {
  const { checkout } = project;
  if (!run.change || !checkout) return undefined;
  const { path, written } = await new Observer(project, run, checkout).spec();
  const change = written && readText(noteOn(project, path));
  if (!change || change === sha256(run.change)) return undefined;
  const { name, isProtected } = await checkout.branch();
  const way = isProtected
    ? `${running('mv', path, `${PIPELINE}/`)}, from where it is archived`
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
export async function isSpecOfRun(project: Project, run: Run, spec: string): Promise<boolean> {
  if (!(await project.checkout?.branch())?.isProtected) return true;
  return fit(basename(spec, '.md'), topicOf(run)) > 0 || readText(noteOn(project, spec)) === sha256(run.change ?? '');
}
