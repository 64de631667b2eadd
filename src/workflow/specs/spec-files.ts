// Finds a spec's files, and reads them.

import { join, posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { specMatchScore } from '../../project/repo/branch-spec-names.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { pathAndDescendants } from '../../project/repo/git-source-files.ts';
import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { absoluteFrom, listDir, readText, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';

const MAX_BYTES = 1 << 20;
const PROPOSAL = 'proposal.md';

export function readSpecFile({ root }: Project, file: string): string {
  const path = join(root, file);
  if ((statOf(path)?.size ?? 0) > MAX_BYTES) throw new BadInput(`${file} is over the limit of 1 MiB. Split it.`);
  const text = readText(path) ?? '';
  if (text.includes('\0')) throw new BadInput(`${file} is UTF-16 or binary. Save it as UTF-8.`);
  return text;
}

/** The first of these names that a folder holds, in any letter case. */
function fileIn({ root }: Project, dir: string, names: string[]): string | undefined {
  const present = listDir(join(root, dir)).map(({ name }) => name);
  const [found] = names.flatMap((wanted) => present.filter((name) => name.toLowerCase() === wanted.toLowerCase()));
  return found && posix.join(dir, found);
}

/** The spec's task list: beside it or, for a spec without a folder of its own, in a folder named after it. */
export const taskFileOf = (project: Project, document: string): string | undefined =>
  fileIn(project, document.replace(/\.md$/i, ''), project.policy.tasks.in_spec) ??
  fileIn(project, posix.dirname(document), project.policy.tasks.in_spec);

/** The specs of an OpenSpec change, which lie under `specs/` beside its proposal. */
export function capabilityFilesOf({ root }: Project, document: string): string[] {
  if (posix.basename(document).toLowerCase() !== PROPOSAL) return [];
  const paths = [...pathAndDescendants(join(root, posix.dirname(document), 'specs'))];
  return paths
    .map((path) => relativePosixPath(root, path))
    .filter((path) => /\/spec\.md$/i.test(path))
    .sort();
}

/** The real path of `path` in the first of these folders that has it. */
const existingPath = (path: string, ...dirs: string[]): string | undefined =>
  dirs.map((dir) => resolveRealPath(absoluteFrom(dir, path))).find(statOf);

/** The path, relative to the root, of a spec that is given by its path, number or slug. */
export async function resolveSpecPath(checkout: Checkout, wanted: string, cwd: string): Promise<string> {
  const { root } = checkout.worktree;
  const all = await specFinder(checkout).allPaths();
  const given = existingPath(wanted, cwd, root);
  const path = given && relativePosixPath(root, given);
  const byPath = all.filter((spec) => `${path}/`.startsWith(`${spec}/`));
  const byName = all.filter((spec) => specMatchScore(posix.basename(spec, '.md'), wanted) > 0);
  const matches = byPath.length ? byPath : byName;
  const [match, another] = path && checkout.classOf(path) === 'spec' && !matches.length ? [path] : matches;
  if (!match) throw new BadInput(`No spec is called ${wanted}. The specs here: ${sample(all, 10) || 'none'}.`);
  if (another) throw new BadInput(`${wanted} could be any of ${sample(matches, 10)}. Give the path.`);
  return match;
}

/** The main file of the spec with this path, number or slug. By default, that of the branch's spec. */
export async function findSpecDocument(project: Project, wanted?: string): Promise<string> {
  const { root, caller, policy, loadedPolicy } = project;
  if (loadedPolicy.broken) throw new BadInput(loadedPolicy.broken.cause);
  if (wanted === undefined) {
    const { document } = await specFinder(project.requireCheckout()).findOrDefault();
    if (statOf(join(root, document))) return document;
    throw new Refused(`This branch has no spec. Next: name one, or ${run('strut', 'spec', 'new', 'NAME')}`);
  }
  const given = existingPath(wanted, caller.cwd, root);
  if (given && statOf(given)?.isFile()) return relativePosixPath(root, given);
  if (!given && !project.checkout) throw new BadInput(`There is no file or folder ${wanted}.`);
  const path = given ? relativePosixPath(root, given) : await resolveSpecPath(project.requireCheckout(), wanted, root);
  const document = statOf(join(root, path))?.isFile() ? path : fileIn(project, path, policy.specs.documents);
  if (!document && capabilityFilesOf(project, posix.join(path, PROPOSAL)).length) return posix.join(path, PROPOSAL);
  if (!document) throw new BadInput(`${path || '.'} holds none of ${policy.specs.documents.join(', ')}.`);
  return document;
}
