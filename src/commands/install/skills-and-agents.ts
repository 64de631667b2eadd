// Puts the shipped skills and agents where Claude Code finds them, beside the user's own.
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { errorCode, errorMessage } from '../../shared/errors.ts';
import { ancestors, entryExists, isFolder, listDir, relativePosixPath, walkFiles } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { sample } from '../../shared/text.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import type { InstallLayout } from './layout.ts';

const KINDS = ['skills', 'agents'];
const RECORD_VERSION = 1;

/** The files of one skill or agent: each one's hash, by its path relative to Claude Code's folder. */
type Contents = Record<string, string>;

/** Skills and agents, by a name such as `skills/run-strut`. Each is installed, kept or removed as a whole. */
type Items = Record<string, Contents>;

/** Installs those of the runtime at `root`, and removes those that it no longer ships. Returns notes for the user. */
export function installSkillsAndAgents(root: string, layout: InstallLayout): string[] {
  const shipped = shippedItems(root);
  const record = readRecord(layout);
  const notes = Object.keys({ ...record, ...shipped }).flatMap((item) => {
    const path = join(layout.clientDir, item);
    const wanted = shipped[item];
    try {
      if (!isUnedited(layout, item, [record[item], wanted])) {
        const reason = record[item] ? 'has your edits' : 'is your own';
        return wanted ? [`${path} ${reason}, and was left alone. For strut's, move it away and install again.`] : [];
      }
      for (const file of Object.keys(wanted ?? {})) {
        writeFileAtomic(join(layout.clientDir, file), readFileSync(join(root, 'plugin', file)));
      }
      for (const file of Object.keys(record[item] ?? {})) if (!wanted?.[file]) removeFile(layout, file);
      if (wanted) record[item] = wanted;
      else delete record[item];
      return [];
    } catch (error) {
      if (!errorCode(error)) throw error;
      return [`${path} could not be written (${errorMessage(error)}). Fix that, then install again.`];
    }
  });
  writeFileAtomic(layout.skillsRecord, `${JSON.stringify({ version: RECORD_VERSION, items: record })}\n`);
  return notes;
}

/** Removes those that are unedited, going by the record and by the runtime at `root`. Returns notes for the user. */
export function removeSkillsAndAgents(root: string | undefined, layout: InstallLayout): string[] {
  const shipped = root ? shippedItems(root) : {};
  const record = readRecord(layout);
  const notes = Object.keys({ ...record, ...shipped }).flatMap((item) => {
    if (!isUnedited(layout, item, [record[item], shipped[item]])) {
      return record[item] ? [`Kept ${join(layout.clientDir, item)}, which has your edits.`] : [];
    }
    for (const file of Object.keys(contentsOf(layout.clientDir, item))) removeFile(layout, file);
    return [];
  });
  removeRecursive(layout.skillsRecord);
  return notes;
}

/** Names the skills and agents that are missing or outdated. One that the user wrote or edited does not count. */
export function skillsAndAgentsProblem(root: string, layout: InstallLayout): string | undefined {
  const record = readRecord(layout);
  const outdated = Object.entries(shippedItems(root))
    .filter(([item, wanted]) => isUnedited(layout, item, [record[item], wanted]))
    .filter(([item, wanted]) => !isDeepStrictEqual(contentsOf(layout.clientDir, item), wanted))
    .map(([item]) => item);
  return outdated.length ? `${layout.clientDir} has missing or outdated ${sample(outdated)}.` : undefined;
}

function shippedItems(root: string): Items {
  const dir = join(root, 'plugin');
  const items = KINDS.flatMap((kind) => listDir(join(dir, kind)).map(({ name }) => `${kind}/${name}`));
  return Object.fromEntries(items.map((item) => [item, contentsOf(dir, item)]));
}

/** A symbolic link gets a hash that matches nothing, so it always counts as the user's. */
function contentsOf(dir: string, item: string): Contents {
  const path = join(dir, item);
  const files = isFolder(path) ? [...walkFiles(path)] : entryExists(path) ? [path] : [];
  const hashOf = (file: string) =>
    lstatSync(file).isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : 'no file';
  return Object.fromEntries(files.map((file) => [relativePosixPath(dir, file), hashOf(file)]));
}

/** Whether each installed file matches one of `versions`. An interrupted upgrade can leave a mix of old and new. */
const isUnedited = ({ clientDir }: InstallLayout, item: string, versions: (Contents | undefined)[]): boolean =>
  Object.entries(contentsOf(clientDir, item)).every(([file, hash]) => versions.some((known) => known?.[file] === hash));

/** Also removes the folders that this leaves empty. */
function removeFile({ clientDir }: InstallLayout, file: string): void {
  removeRecursive(join(clientDir, file));
  for (const dir of ancestors(dirname(join(clientDir, file)))) {
    if (!relativePosixPath(clientDir, dir) || !isFolder(dir) || listDir(dir).length) return;
    rmdirSync(dir);
  }
}

/** Without a record, only what equals the shipped files counts as strut's. */
function readRecord({ skillsRecord }: InstallLayout): Items {
  const stored = tryReadJson(skillsRecord);
  return stored?.version === RECORD_VERSION ? { ...stored.items } : {};
}
