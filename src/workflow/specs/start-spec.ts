import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { parseNumberedName, specMatchScore } from '../../project/repo/branch-spec-names.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { type Spec, specChoiceConfigKey, specFinder } from '../../project/repo/specs/spec-finder.ts';
import { specTemplate } from '../../project/repo/specs/spec-text.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { absoluteFrom, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { sample } from '../../shared/text.ts';

/** Writes the template where the branch's spec belongs. An existing file is left as it is. */
export async function createSpec(checkout: Checkout, name?: string): Promise<Spec & { created: boolean }> {
  const specs = specFinder(checkout);
  if (name === undefined && (await checkout.branch()).isProtected) {
    throw new BadInput(
      'A protected branch cannot name a spec. Run `strut spec new NAME`, or `strut branch NAME` first.',
    );
  }
  if (name !== undefined && !/[\p{L}\p{N}]/u.test(name))
    throw new BadInput('A spec needs a name, such as cart-totals.');
  const same = (await specs.allPaths()).find(
    (path) => name && parseNumberedName(posix.basename(path)).slug === parseNumberedName(name).slug,
  );
  const spec = await (name === undefined ? specs.findOrDefault() : specs.load(same ?? (await specs.newSpecPath(name))));

  const file = join(checkout.worktree.root, spec.document);
  if (statOf(file)) return { ...spec, created: false };
  const title = parseNumberedName(posix.basename(spec.path)).slug.replaceAll('-', ' ') || 'spec';
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, specTemplate(title.replace(/^./, (first) => first.toUpperCase())), { flag: 'wx' });
  return { ...spec, created: true };
}

/** The path of a spec that is given by its path, number or slug. */
export async function resolveSpecPath(checkout: Checkout, wanted: string, cwd: string): Promise<string> {
  const { worktree } = checkout;
  const specs = specFinder(checkout);
  const all = await specs.allPaths();
  const given = [cwd, worktree.root]
    .map((dir) => resolveRealPath(absoluteFrom(dir, wanted)))
    .find((path) => statOf(path));
  const path = given && relativePosixPath(worktree.root, given);
  const byPath = all.filter((spec) => `${path}/`.startsWith(`${spec}/`));
  const matches = byPath.length
    ? byPath
    : all.filter((spec) => specMatchScore(posix.basename(spec, '.md'), wanted) > 0);
  const [match, rival] = path && checkout.classOf(path) === 'spec' && !matches.length ? [path] : matches;
  if (!match) throw new BadInput(`No spec is called ${wanted}. The specs here: ${sample(all, 10) || 'none'}.`);
  if (rival) throw new BadInput(`${wanted} could be any of ${sample(matches, 10)}. Give the path.`);
  return match;
}

/** Binds the branch to a spec. */
export async function useSpec(checkout: Checkout, wanted: string, cwd: string): Promise<Spec> {
  const { worktree } = checkout;
  const specs = specFinder(checkout);
  const { name: branch, isProtected } = await checkout.branch();
  if (!branch || isProtected) throw new Refused('A spec belongs to a work branch. Run `strut branch NAME` first.');

  const spec = await specs.load(await resolveSpecPath(checkout, wanted, cwd));
  if (!spec.written) throw new Refused(`${spec.document} holds nothing beyond headings and template. Write it first.`);
  await worktree.git.text(['config', specChoiceConfigKey(branch), spec.path]);
  return spec;
}
