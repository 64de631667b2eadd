import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { parseNumberedName } from '../../project/repo/branch-spec-names.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { type Spec, specChoiceConfigKey, specFinder } from '../../project/repo/specs/spec-finder.ts';
import { specTemplate } from '../../project/repo/specs/spec-text.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { resolveSpecPath } from './spec-files.ts';

/** Writes the template where the branch's spec belongs. An existing file is left as it is. */
export async function createSpec(checkout: Checkout, name?: string): Promise<Spec & { created: boolean }> {
  const specs = specFinder(checkout);
  if (name === undefined && (await checkout.branch()).isProtected)
    throw new BadInput('On a protected branch, run `strut spec new NAME`, or `strut branch NAME` first.');
  if (name !== undefined && !/[\p{L}\p{N}]/u.test(name))
    throw new BadInput('A spec needs a name, such as cart-totals.');
  const existing = (await specs.allPaths()).find(
    (path) => name && parseNumberedName(posix.basename(path)).slug === parseNumberedName(name).slug,
  );
  const path = name === undefined ? undefined : (existing ?? (await specs.newSpecPath(name)));
  const spec = await (path === undefined ? specs.findOrDefault() : specs.load(path));

  const file = join(checkout.worktree.root, spec.document);
  if (statOf(file)) return { ...spec, created: false };
  const title = parseNumberedName(posix.basename(spec.path)).slug.replaceAll('-', ' ') || 'spec';
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, specTemplate(title.replace(/^./, (first) => first.toUpperCase())), { flag: 'wx' });
  return { ...spec, created: true };
}

/** Records in git's config which spec the branch works on. */
export async function useSpec(checkout: Checkout, wanted: string, cwd: string): Promise<Spec> {
  const { name: branch, isProtected } = await checkout.branch();
  if (!branch || isProtected) throw new Refused('A spec belongs to a work branch. Run `strut branch NAME` first.');

  const spec = await specFinder(checkout).load(await resolveSpecPath(checkout, wanted, cwd));
  if (!spec.written) throw new Refused(`${spec.document} holds nothing beyond headings and template. Write it first.`);
  await checkout.worktree.git.text(['config', specChoiceConfigKey(branch), spec.path]);
  return spec;
}
