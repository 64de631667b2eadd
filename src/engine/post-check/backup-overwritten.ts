// A program that strut cannot read may overwrite the person's uncommitted files, so they are copied before it runs.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { workingStatePath } from '../../project/repo/docs-change.ts';
import { changedSince, type ProjectSnapshot } from '../../project/snapshot.ts';
import { type Copy, saveMoment } from '../../project/undo/store.ts';
import { statOf } from '../../shared/files.ts';
import { sample } from '../../shared/text.ts';

/** For `takeSnapshot`: keeps each excluded file in `folder`, once for each content. */
export async function createBackupWriter({ checkout }: Project, folder: string) {
  const excluded = await checkout?.excludedFiles();
  return (digest: string, bytes: Buffer, path: string): void => {
    if (!excluded?.has(path) || statOf(join(folder, digest))) return;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, digest), bytes, { mode: 0o600 });
  };
}

/** Saves what the person's files held before a call changed them. Gives what to tell the person. */
export async function backUpOverwrittenFiles(project: Project, snapshot: ProjectSnapshot, folder: string) {
  const own = workingStatePath(project.root);
  const changed = (await changedSince(project, snapshot)).filter((path) => path !== own);
  const files: Copy[] = [];
  for (const [path, print] of snapshot.dirty) {
    if (print?.digest && changed.includes(path) && statOf(join(folder, print.digest)))
      files.push({ path, mode: print.mode, bytes: readFileSync(join(folder, print.digest)) });
  }
  if (files.length === 0) return undefined;
  const { folder: copy } = await saveMoment(project, files, { cause: "an agent's command" });
  const paths = files.map(({ path }) => path);
  await project.audit({ kind: 'restore', summary: `saved ${sample(paths)}, as before a command`, detail: { copy } });
  return `Your uncommitted work in ${sample(paths)} changed while the agent's command ran. If that was not you, what was there before is in ${copy}`;
}
