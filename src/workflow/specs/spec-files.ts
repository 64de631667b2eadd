// Finds a spec's files, and reads them.

import { join, posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { specFinder } from '../../project/repo/specs/spec-finder.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { absoluteFrom, listDir, readText, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { run } from '../../shared/problem.ts';
import { resolveSpecPath } from './start-spec.ts';

const MAX_BYTES = 1 << 20;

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

/** Beside the spec or, for a spec with no folder of its own, in one named after it. */
export const taskFileOf = (project: Project, document: string): string | undefined =>
  fileIn(project, document.replace(/\.md$/i, ''), project.policy.tasks.in_spec) ??
  fileIn(project, posix.dirname(document), project.policy.tasks.in_spec);

/** The main file of the spec that is given by its path, number or slug, else of the branch's. */
export async function findSpecDocument(project: Project, wanted?: string): Promise<string> {
  const { root, caller, policy, loadedPolicy: loaded } = project;
  if (loaded.broken) throw new BadInput(loaded.broken.cause);
  if (wanted === undefined) {
    const { document } = await specFinder(project.requireCheckout()).findOrDefault();
    if (statOf(join(root, document))) return document;
    throw new Refused(`This branch has no spec. Next: name one, or ${run('strut', 'spec', 'new', 'NAME')}`);
  }
  const given = [caller.cwd, root].map((dir) => resolveRealPath(absoluteFrom(dir, wanted))).find(statOf);
  if (given && statOf(given)?.isFile()) return relativePosixPath(root, given);
  if (!given && !project.checkout) throw new BadInput(`There is no file or folder ${wanted}.`);
  const path = given ? relativePosixPath(root, given) : await resolveSpecPath(project.requireCheckout(), wanted, root);
  const document = statOf(join(root, path))?.isFile() ? path : fileIn(project, path, policy.specs.documents);
  if (!document) throw new BadInput(`${path || '.'} holds none of ${policy.specs.documents.join(', ')}.`);
  return document;
}
