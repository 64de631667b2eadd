import type { PushPlan } from '../../src/effects/timeline/pushes.ts';
import { refuse } from '../../src/engine/gate.ts';
import { activeOverrides } from '../../src/project/active-overrides.ts';
import type { Checkout } from '../../src/project/repo/checkout.ts';
import { lightBranchStatus } from '../../src/project/repo/light-branch.ts';
import { run } from '../../src/shared/problem.ts';
import { shellJoin } from '../../src/shared/text.ts';
import type { SecretScanContext } from './shared.ts';

type Update = PushPlan['updates'][number];

/** The files of the commit that would be pushed, with what the command line commits before that. */
async function pushedTree(scan: SecretScanContext, { worktree }: Checkout, { commit, addsCommit }: Update) {
  const sets = addsCommit ? (await scan.changes()).filter(({ via }) => via === 'commit') : [];
  const coming = new Map(sets.flatMap(({ files }) => files).map((file) => [file.path, file]));
  const existing = commit ? await worktree.git.fields(['ls-tree', '-r', '-z', '--name-only', commit]) : [];
  return {
    paths: [...new Set([...existing, ...coming.keys()])],
    read: (path: string) => (coming.has(path) ? coming.get(path)?.after() : commit && worktree.textAt(commit, path)),
  };
}

export async function checkCiScanPresent(scan: SecretScanContext, checkout: Checkout, update: Update) {
  // This rule prevents no leak by itself, so unlike the rest of the guard it ends with `strut off`.
  if (!scan.options.require_ci || !update.branch || activeOverrides(scan.project).off) return;
  const isCheckedOut = update.addsCommit || update.commit === (await checkout.head()).commit;
  if ((await lightBranchStatus(isCheckedOut ? checkout : await checkout.withBranch(update.branch))) === 'light') return;
  const { findCiScan } = await import('../../src/shared/secrets/ci-scan.ts');
  if (await findCiScan(await pushedTree(scan, checkout, update))) return;

  const missing = (next: string, detail = '') =>
    refuse(`No CI file in what would be pushed runs a secret scan.${detail}`, next, { code: 'no-ci-scan' });
  const init = run('strut', 'init');
  if (!isCheckedOut) return missing(`switch to ${update.branch}, ${init} and commit the scan.`);
  const paths = await checkout.worktree.filesUnder('');
  const files = await findCiScan({ paths, read: (path) => checkout.read(path) });
  if (!files) return missing(`${init}, which writes one, then commit it.`);
  const commit = shellJoin('git', 'commit', '-m', 'Scan for secrets in CI', '--', ...files);
  const add = shellJoin('git', 'add', '--', ...files);
  return missing(`run \`${add} && ${commit}\``, ` The scan in ${files.at(-1)} is not committed.`);
}
