// Finds a spec's files, and reads them.
import { join, posix } from 'node:path';
import { BadInput, Refused } from '../base/errors.ts';
import { absoluteFrom, listDir, pathFrom, readText, realLocation, statOf } from '../base/files.ts';
import { run } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { specCalled } from './start-spec.ts';

const MAX_BYTES = 1 << 20;

export function readMarkdown({ root }: Project, file: string): string {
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
export async function documentOf(project: Project, wanted?: string): Promise<string> {
  const { root, workspace, policy, loaded } = project;
  if (loaded.broken) throw new BadInput(loaded.broken.cause);
  if (wanted === undefined) {
    const { document } = await project.requireCheckout().specs.home();
    if (statOf(join(root, document))) return document;
    throw new Refused(`This branch has no spec. Next: name one, or ${run('strut', 'spec', 'new', 'NAME')}`);
  }
  const given = [workspace.caller.cwd, root].map((dir) => realLocation(absoluteFrom(dir, wanted))).find(statOf);
  if (given && statOf(given)?.isFile()) return pathFrom(root, given);
  if (!given && !project.checkout) throw new BadInput(`There is no file or folder ${wanted}.`);
  const path = given ? pathFrom(root, given) : await specCalled(project.requireCheckout(), wanted, root);
  const document = statOf(join(root, path))?.isFile() ? path : fileIn(project, path, policy.specs.documents);
  if (!document) throw new BadInput(`${path || '.'} holds none of ${policy.specs.documents.join(', ')}.`);
  return document;
}
