// Remembers, for each repository, which commits' policies strut has already accepted as a base to compare with.
import { join } from 'node:path';
import { shortHash } from '../../shared/hash.ts';
import { readFolderIdentity } from '../folder-identity.ts';
import { ensureStrutDir, formatStateFile, readStateFile } from './state-folders.ts';

export const POLICY_BASES_FOLDER = 'bases';

interface PolicyBases {
  /** By protected branch, the newest commit whose policy applied in full. */
  counted: Record<string, string>;
  /** By worktree, a stamp of its HEAD and policy when it last had no unaccepted change. A match saves running git. */
  settled: Record<string, string>;
}

/** The file is named after the git folder's identity, so it is still found after the repository is renamed. */
function pathFor(strutDir: string, commonDir: string): string {
  const { inode, born = commonDir } = readFolderIdentity(commonDir) ?? {};
  return join(strutDir, POLICY_BASES_FOLDER, `${shortHash(`${inode} ${born}`)}.json`);
}

/** Undefined for a repository that no hook has seen. */
export const readPolicyBases = (strutDir: string, commonDir: string): PolicyBases | undefined =>
  readStateFile(pathFor(strutDir, commonDir), 'bases');

export async function writePolicyBases(strutDir: string, commonDir: string, bases: PolicyBases): Promise<void> {
  const { writeFileAtomic } = await import('../../shared/write-files.ts');
  ensureStrutDir(strutDir);
  writeFileAtomic(pathFor(strutDir, commonDir), formatStateFile({ scope: commonDir, bases }));
}
