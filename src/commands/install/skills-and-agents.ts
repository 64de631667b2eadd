// Puts the shipped skills and agents where Claude Code finds them, beside the person's own.
import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { errorCode, errorMessage } from '../../shared/errors.ts';
import { ancestors, isFolder, listDir, relativePosixPath, statOf, walkFiles } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { sample } from '../../shared/text.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import type { InstallLayout } from './layout.ts';

const KINDS = ['skills', 'agents'];
const RECORD_VERSION = 1;

/** The hash of each file of one skill's folder or one agent, by its path from the client's folder. */
type Contents = Record<string, string>;

/** By a name such as `skills/run-strut`. An item is installed, kept or removed as a whole. */
type Items = Record<string, Contents>;

/** Installs those of the runtime at `root`, and gives what the person should know. */
export function installSkillsAndAgents(root: string, layout: InstallLayout): string[] {
  const shipped = shippedItems(root);
  const record = readRecord(layout);
  const notes = Object.keys({ ...record, ...shipped }).flatMap((item) => {
    const path = join(layout.clientDir, item);
    const wanted = shipped[item];
    try {
      if (!isOurs(layout, item, [record[item], wanted])) {
        const whose = record[item] ? 'has your edits' : 'is your own';
        return wanted ? [`${path} ${whose}, and was left alone. For strut's, move it away and install again.`] : [];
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
  writeFileAtomic(layout.pluginRecord, `${JSON.stringify({ version: RECORD_VERSION, items: record })}\n`);
  return notes;
}

/** Removes those that are as strut wrote them. With the runtime at `root`, that works without the record too. */
export function removeSkillsAndAgents(root: string | undefined, layout: InstallLayout): string[] {
  const shipped = root ? shippedItems(root) : {};
  const record = readRecord(layout);
  const notes = Object.keys({ ...record, ...shipped }).flatMap((item) => {
    if (!isOurs(layout, item, [record[item], shipped[item]])) {
      return record[item] ? [`Kept ${join(layout.clientDir, item)}, which has your edits.`] : [];
    }
    for (const file of Object.keys(contentsOf(layout.clientDir, item))) removeFile(layout, file);
    return [];
  });
  removeRecursive(layout.pluginRecord);
  return notes;
}

/** One that the person wrote or edited is no fault. */
export function skillsAndAgentsProblem(root: string, layout: InstallLayout): string | undefined {
  const record = readRecord(layout);
  const lacking = Object.entries(shippedItems(root))
    .filter(([item, wanted]) => isOurs(layout, item, [record[item], wanted]))
    .filter(([item, wanted]) => !isDeepStrictEqual(contentsOf(layout.clientDir, item), wanted))
    .map(([item]) => item);
  return lacking.length ? `${layout.clientDir} has missing or outdated ${sample(lacking)}.` : undefined;
}

function shippedItems(root: string): Items {
  const dir = join(root, 'plugin');
  const items = KINDS.flatMap((kind) => listDir(join(dir, kind)).map(({ name }) => `${kind}/${name}`));
  return Object.fromEntries(items.map((item) => [item, contentsOf(dir, item)]));
}

/** A link is never strut's, wherever it leads. */
function contentsOf(dir: string, item: string): Contents {
  const path = join(dir, item);
  const isThere = statOf(dirname(path))?.isDirectory() && lstatSync(path, { throwIfNoEntry: false });
  const files = isFolder(path) ? [...walkFiles(path)] : isThere ? [path] : [];
  const hashOf = (file: string) =>
    lstatSync(file).isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : 'no file';
  return Object.fromEntries(files.map((file) => [relativePosixPath(dir, file), hashOf(file)]));
}

/** Whether each file that is there is as one of these versions has it. Either may be there after an interrupted upgrade. */
const isOurs = ({ clientDir }: InstallLayout, item: string, versions: (Contents | undefined)[]): boolean =>
  Object.entries(contentsOf(clientDir, item)).every(([file, hash]) => versions.some((known) => known?.[file] === hash));

/** With the folders that this leaves empty. */
function removeFile({ clientDir }: InstallLayout, file: string): void {
  removeRecursive(join(clientDir, file));
  for (const dir of ancestors(dirname(join(clientDir, file)))) {
    if (!relativePosixPath(clientDir, dir) || !isFolder(dir) || listDir(dir).length) return;
    rmdirSync(dir);
  }
}

/** Without a record, only what equals the shipped files counts as strut's. */
function readRecord({ pluginRecord }: InstallLayout): Items {
  const stored = tryReadJson(pluginRecord);
  return stored?.version === RECORD_VERSION ? { ...stored.items } : {};
}
