import type { FileChange } from '../src/effects/timeline/changes.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import { changedFiles } from '../src/project/repo/changed-files.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { globMatcher } from '../src/shared/globs.ts';
import { run } from '../src/shared/problem.ts';
import { sample } from '../src/shared/text.ts';

const ID = 'file-contracts';

/** One member of a group: a file, a folder or a glob. */
function sideOf(name: string) {
  const glob = name.replace(/^\.?\/|\/$/g, '') || '**';
  return { name, holds: globMatcher([glob, `${glob}/**`]) };
}

/** Putting a file back as the branch found it asks nothing of the other side. */
async function undoes(checkout: Checkout, { path, action, after }: FileChange): Promise<boolean> {
  const base = await checkout.base();
  const original = base && (await checkout.worktree.textAt(base, path));
  if (action === 'delete' || action === 'move-out') return original === undefined;
  return original !== undefined && !checkout.hasUnknownContent(path) && original === (await after());
}

async function committedOnBranch(checkout: Checkout): Promise<string[]> {
  const changes = await checkout.worktree.diff(await checkout.base(), (await checkout.head()).commit);
  return changes.flatMap(({ path, from }) => (from ? [path, from] : path));
}

async function breachOf(group: string[], checkout: Checkout, files: FileChange[]) {
  const sides = group.map(sideOf);
  const changed: string[] = [];
  for (const file of files.filter(({ path }) => sides.some(({ holds }) => holds(path))))
    if (!(await undoes(checkout, file))) changed.push(file.path);
  if (!changed.length) return [];

  const done = [...changed, ...(await committedOnBranch(checkout))];
  const behind = sides.filter(({ holds }) => !done.some(holds));
  if (!behind.length) return [];

  const uncommitted = (await changedFiles(checkout)).map(({ path }) => path);
  const untouched = behind.filter(({ holds }) => !uncommitted.some(holds));
  const ready = uncommitted.filter((path) => behind.some(({ holds }) => holds(path)));
  const names = (list: typeof sides) => list.map(({ name }) => name).join(' and ');
  return refuse(
    `This commits ${sample(changed)} without ${names(behind)}, which must change with it.`,
    untouched.length
      ? `change ${names(untouched)} to match, and commit all sides together. If no change is needed, tell the person why, and ask them to type \`strut waive ${ID} --for 30m --reason "other side unaffected"\``
      : `${run('git', 'add', '--', ...ready)}, and commit all sides together`,
    { places: [{ path: changed[0] }] },
  );
}

export default defineGate<{ groups: string[][] }>({
  id: ID,
  description: 'Files that must change together are committed together.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: 'net change',
  probe: {
    description: 'a commit of half a contract',
    stage: 'source written',
    options: { groups: [['src/cart.js', 'openapi.yml']] },
    call: { bash: 'git add --all && git commit -q -m Work' },
    fix: { 'openapi.yml': 'openapi: 3.1.0\n' },
  },
  options: {
    groups: {
      type: 'array',
      items: { type: 'array', minItems: 2, items: { type: 'string', minLength: 1 } },
      default: [],
      description: 'Lists of files, folders or globs that change together, such as [[openapi.yml, src/client/]].',
    },
  },
  async check({ changes, options: { groups } }) {
    if (!groups.length) return;
    // Several commits that one command line makes on a branch count as one.
    const byBranch = new Map<string | undefined, { checkout: Checkout; files: FileChange[] }>();
    for (const { via, checkout, files } of await changes()) {
      if (via !== 'commit' || !checkout) continue;
      const { branch } = await checkout.head();
      const own = files.filter(({ resolvesConflict }) => !resolvesConflict);
      byBranch.set(branch, { checkout, files: [...(byBranch.get(branch)?.files ?? []), ...own] });
    }
    const breaches = [...byBranch.values()].flatMap(({ checkout, files }) =>
      groups.map((group) => breachOf(group, checkout, files)),
    );
    return (await Promise.all(breaches)).flat();
  },
});
