// The policy that applies to a project: its file, without the loosenings that no person has accepted.
import { join } from 'node:path';
import { readText, statOf } from '../../shared/files.ts';
import type { LoadedPolicy } from '../policy/load.ts';
import type { Worktree } from '../repo/worktree.ts';
import { Grants } from '../store/grants.ts';
import { readPolicyBases } from '../store/policy-bases.ts';

/** Changes whenever HEAD does, and is read without git. */
function headStamp({ gitDir, commonDir }: Worktree): string {
  const head = readText(join(gitDir, 'HEAD'))?.trim() ?? '';
  const tip = head.startsWith('ref: ') ? readText(join(commonDir, head.slice('ref: '.length)))?.trim() : head;
  const reftables = [commonDir, gitDir].map((dir) => join(dir, 'reftable/tables.list'));
  const tables = [join(commonDir, 'packed-refs'), ...reftables];
  return `${head} ${tip ?? tables.map((path) => statOf(path)?.ctimeMs)}`;
}

/** Outside git, and in a bare repository, there is no base to compare with. */
export async function effectivePolicy(
  strutDir: string,
  written: LoadedPolicy,
  worktree?: Worktree,
): Promise<LoadedPolicy> {
  if (!worktree || written.broken || worktree.isBare()) return written;
  const stamp = `${headStamp(worktree)} ${written.digest}`;
  const isUnchanged = readPolicyBases(strutDir, worktree.commonDir)?.settled[worktree.gitDir] === stamp;
  const loaded = isUnchanged
    ? written
    : await (await import('./compare-with-base.ts')).comparePolicyWithBase(strutDir, written, worktree, stamp);
  if (loaded.policy === loaded.global) return loaded;

  const accepted = new Grants(strutDir, worktree.commonDir).acceptances().filter(({ by }) => by === 'prompt');
  if (!accepted.length) return loaded;
  const { withAcceptedSettings } = await import('../policy/compare.ts');
  const digests = new Set(accepted.map(({ digest }) => digest));
  return { ...loaded, guardPolicy: withAcceptedSettings(loaded.global, loaded.policy, digests) };
}
