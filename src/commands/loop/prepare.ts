// Sets up a loop's worktree, branch and workflow run. Every part is safe to repeat after a crash.

import { cpSync, mkdirSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { version } from '../../../package.json';
import type { Project } from '../../project/project.ts';
import { slugify } from '../../project/repo/branch-spec-names.ts';
import { specChoiceConfigKey } from '../../project/repo/specs/spec-finder.ts';
import { specFolders } from '../../project/repo/specs/spec-folders.ts';
import { startBranch, worktreePathFor } from '../../project/repo/start-branch.ts';
import { Workspace } from '../../project/workspace.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { MemoryFileCache } from '../../shared/file-cache.ts';
import { isWithin, listDir, readText, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { scanDependencies } from '../../workflow/checks/copy/runnable-copy.ts';
import { makeWorktreeRunnable } from '../../workflow/checks/copy/worktree.ts';
import { preparePipelineFolder } from '../../workflow/contracts/pipeline-files.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';
import { startRun } from '../../workflow/run-operations.ts';
import { readLatestRun } from '../../workflow/workflow-run.ts';
import { LoopJournal, type LoopMetadata } from './journal.ts';
import { assertBaselinePasses, programVersions } from './preflight.ts';
import { loadLoopWorkflow, loopModifiers } from './settings.ts';

const CONSTITUTION = 'specs/constitution.md';
const MEMORY = `${PIPELINE_DIR}/memory.md`;

type LoopFolders = Pick<LoopMetadata, 'source' | 'spec'>;

const documentsIn = (dir: string): string[] =>
  listDir(dir).flatMap(({ name }) => (/\.(md|txt)$/i.test(name) ? name : []));

/** Finds the documents' folder, given as a path or a name in `loop.spec_dir`, and chooses the folder for the spec. */
export function resolveLoopFolders({ root, policy, caller }: Project, folder: string): LoopFolders {
  const candidates = [resolve(caller.cwd, folder), join(root, policy.loop.spec_dir, folder)];
  const dir = candidates.map((path) => resolveRealPath(path)).find((path) => statOf(path)?.isDirectory());
  if (!dir) throw new BadInput(`${folder} is not a folder, here or under ${policy.loop.spec_dir}/.`);
  if (!isWithin(root, dir)) throw new BadInput(`${dir} is outside the repository.`);
  if (!documentsIn(dir).length)
    throw new BadInput(`${folder} holds no documents. Put a SPEC.md, PRD.md or ADR files there.`);
  const source = relativePosixPath(root, dir) || '.';
  const isSpecFolder = specFolders(policy).includes(posix.dirname(source));
  const newSpec = posix.join(specFolders(policy).named[0] ?? 'specs', slugify(basename(dir)));
  return { source, spec: isSpecFolder ? source : newSpec };
}

export async function createLoopJournal(project: Project, folders: LoopFolders, programs: string[]) {
  const checkout = project.requireCheckout();
  const { commit: base } = await checkout.head();
  if (!base) throw new Refused('The repository has no commit to start from.');
  const name = slugify(posix.basename(folders.spec));
  let branch = project.policy.loop.branch_prefix + name;
  for (let count = 2; await checkout.hasBranch(branch); count++)
    branch = `${project.policy.loop.branch_prefix}${name}-${count}`;
  const timestamp = new Date().toISOString().replace(/[-:]|\..*/g, '');
  const journal = new LoopJournal(project.root, {
    id: `${timestamp.replace('T', '-')}-${name}`,
    ...folders,
    branch,
    worktree: join(worktreePathFor(checkout.worktree, branch), (await scanDependencies(checkout.worktree)).nestingPath),
    base,
    policyHash: sha256(JSON.stringify(project.policy)),
    versions: { strut: version, node: process.version, ...(await programVersions(project, programs)) },
  });
  preparePipelineFolder(project);
  await journal.save();
  return journal;
}

/** The `branch` step renames the branch of a refactoring. */
export async function followRenamedBranch(home: Project, journal: LoopJournal): Promise<void> {
  const branch = readLatestRun({ store: home.store, root: journal.metadata.worktree })?.branch;
  if (!branch || branch === journal.metadata.branch) return;
  journal.metadata.branch = branch;
  await journal.save();
}

function copyIfPresent(from: string, to: string): void {
  if (!statOf(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  cpSync(from, to, { recursive: true, dereference: true });
}

/** git fails instead of waiting when its config file is locked, so loops that start together take turns. */
const withGitConfigLock = <T>(home: Project, work: () => Promise<T>): Promise<T> =>
  home.store.runs.withLock(home.requireCheckout().worktree.commonDir, work);

/** Resolves to the project in the loop's worktree, with its run under way or finished. */
export async function prepareLoopWorktree(home: Project, journal: LoopJournal, signal: AbortSignal): Promise<Project> {
  const { store, caller, root } = home;
  const { worktree, branch, source } = journal.metadata;
  const hasRun = () => readLatestRun({ store, root: worktree });
  if (!statOf(join(worktree, '.git'))) {
    if (hasRun())
      throw new Refused(
        `The loop's worktree ${worktree} is gone. Next: run \`git worktree add ${worktree} ${branch}\``,
      );
    await withGitConfigLock(home, () => startBranch(home.requireCheckout(), branch, worktree));
  }
  const isNew = !hasRun();
  if (isNew) await fastForwardToHome(home, journal);
  const env = await makeWorktreeRunnable(home, { ...journal.metadata, isNew }, { signal });
  // Checks and agents get their environment from the workspace. Its cache saves asking git again at every step.
  const inWorktree = new Workspace({ ...caller, env }, { store, cache: new MemoryFileCache() });
  const project = await inWorktree.projectAt(worktree);
  if (isNew) await startWorkflowRun(home, project, journal.metadata, signal);
  // Copied again on every resume, so that a person can answer a question by editing a source document.
  for (const name of documentsIn(join(root, source)))
    copyIfPresent(join(root, source, name), join(worktree, PIPELINE_DIR, 'source', name));
  copyIfPresent(join(root, MEMORY), join(worktree, MEMORY));
  return inWorktree.reopen(project);
}

/** A loop whose run has not started picks up what was committed since, such as a fix for failing tests. */
async function fastForwardToHome(home: Project, journal: LoopJournal): Promise<void> {
  const { commit } = await home.requireCheckout().head();
  if (!commit || commit === journal.metadata.base) return;
  const project = await home.workspace.projectAt(journal.metadata.worktree);
  await project.requireCheckout().worktree.git.text(['merge', '-q', '--ff-only', commit]);
  journal.metadata.base = commit;
  await journal.save();
}

function titleOfDocuments(dir: string): string {
  const ranked = documentsIn(dir).sort((a, b) => Number(/adr/i.test(a)) - Number(/adr/i.test(b)));
  const headings = ranked.flatMap(
    (name) => /^# +(?:(?:SPEC|PRD)\W+)?(.+)/m.exec(readText(join(dir, name)) ?? '')?.[1] ?? [],
  );
  return headings[0] ?? basename(dir);
}

async function startWorkflowRun(home: Project, project: Project, metadata: LoopMetadata, signal: AbortSignal) {
  const { worktree, branch, source, spec } = metadata;
  const { root } = home;
  const { workspace } = project;
  await withGitConfigLock(home, () =>
    project.requireCheckout().worktree.git.text(['config', specChoiceConfigKey(branch), spec]),
  );
  copyIfPresent(join(root, CONSTITUTION), join(worktree, CONSTITUTION));
  await assertBaselinePasses(await workspace.reopen(project), signal);
  const modifiers = Object.entries(loopModifiers(home)).flatMap(([name, isOn]) => (isOn ? name : []));
  const change = titleOfDocuments(join(root, source));
  await startRun(await workspace.reopen(project), { ...loadLoopWorkflow(home), change }, modifiers);
}
