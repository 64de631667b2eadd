// What strut has seen of the policy that a repository has committed.
import { join } from 'node:path';
import { shortHash } from '../../shared/hash.ts';
import { tryReadJson } from '../../shared/json.ts';
import { ensureStrutDir } from './state-folders.ts';

export const POLICY_BASES_FOLDER = 'bases';
const FORMAT = 1;

export interface PolicyBases {
  /** By protected branch, the newest commit whose policy was seen to count in full. */
  counted: Record<string, string>;
  /** By worktree, a stamp of its HEAD and policy when nothing was last found waiting. It spares asking git. */
  settled: Record<string, string>;
}

export class PolicyBasesFile {
  readonly #path: string;

  /** `identity` stays the same when the repository is renamed, and `scope` is where it is now. */
  constructor(
    private readonly strutDir: string,
    identity: string,
    private readonly scope: string,
  ) {
    this.#path = join(strutDir, POLICY_BASES_FOLDER, `${shortHash(identity)}.json`);
  }

  /** Undefined for a repository that no hook has seen. */
  read(): PolicyBases | undefined {
    const stored = tryReadJson(this.#path);
    return stored?.format === FORMAT ? stored.bases : undefined;
  }

  async write(bases: PolicyBases): Promise<void> {
    const { writeFileAtomic } = await import('../../shared/write-files.ts');
    ensureStrutDir(this.strutDir);
    writeFileAtomic(this.#path, `${JSON.stringify({ format: FORMAT, scope: this.scope, bases })}\n`);
  }
}
