import type { Project } from '../../project/project.ts';
import type { ProgressOptions } from '../checks/run-commands.ts';
import type { Proof, ProofRow } from './proof.ts';

export interface ProveOptions extends Pick<ProgressOptions, 'signal'> {
  /** The commit to compare with, and the branch's name, where git cannot tell them, as in CI. */
  base?: string;
  branch?: string;
  /** Empty every changed function, however long it takes. */
  all?: boolean;
  /** Told what is about to run. */
  onProgress?(text: string): void;
  onRow?(row: ProofRow): void;
}

export async function prove(_project: Project, _options: ProveOptions): Promise<Proof> {
  return { rows: [], functions: [], oldTests: [], flaky: [], notes: [], milliseconds: 0 };
}
