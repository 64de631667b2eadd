// The files that pile up in strut's folder, other than the log and the database, and when each kind expires.
import { lstatSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { LocationRecord } from '../../project/store/location-records.ts';
import { POLICY_BASES_FOLDER } from '../../project/store/policy-bases.ts';
import { projectStateFolder } from '../../project/store/state-folders.ts';
import { Store } from '../../project/store/store.ts';
import { TALLIES_FOLDER } from '../../project/store/tally.ts';
import { UNDO_FOLDER } from '../../project/undo/store.ts';
import { isFolder, listDir, statOf, walkFiles } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { DAY_MS } from '../../shared/time.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';
import type { ExpiredItems } from './expired.ts';

/** How long caches and per-session files are kept, whatever the policy's limit. */
const TEMPORARY_MS = 7 * DAY_MS;
/** What a killed writer leaves: its lock, or the file that it meant to rename. */
const LEFTOVER = /(?:\.lock|^(?:resident|off|.+\.json)\.\d+)$/;

const entriesOf = (...dirs: string[]): string[] =>
  dirs.flatMap((dir) => (isFolder(dir) ? listDir(dir).map(({ name }) => join(dir, name)) : []));

/** The total size of a file or folder, and the time of its newest file. Links are not followed. */
function measure(path: string): { bytes: number; changed: number } {
  const files = isFolder(path) ? [...walkFiles(path)] : [];
  const all = (files.length > 0 ? files : [path]).flatMap((file) => lstatSync(file, { throwIfNoEntry: false }) ?? []);
  return {
    bytes: all.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0),
    changed: all.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
  };
}

type StateFile = { root?: string; scope?: string; grant?: { until?: string }; place?: LocationRecord };

/** Reads a state file. Undefined if it is damaged or from a newer strut, in which case it is never removed. */
function readState(path: string): StateFile | undefined {
  const content = tryReadJson(path);
  return content?.format === 1 ? content : undefined;
}

const isGone = (path: unknown): boolean => typeof path === 'string' && !statOf(path);

/** A project's workflow run, finished or not, and that run's files are kept for as long as the project exists. */
function orphanedRunFiles(dir: string, before: number): string[] {
  const keyOf = (path: string) => basename(path).split('.')[0];
  const runs = entriesOf(join(dir, 'runs')).filter((path) => path.endsWith('.json'));
  const keptKeys = new Set(
    runs.filter((path) => !isGone(readState(path)?.root) || measure(path).changed >= before).map(keyOf),
  );
  const parts = entriesOf(...['steps', 'outputs', 'specs'].map((name) => join(dir, name)));
  return [...parts, ...runs].filter((path) => !keptKeys.has(keyOf(path)));
}

function endedGrants(dir: string): string[] {
  return entriesOf(...entriesOf(join(dir, 'grants'))).filter((path) => {
    const { scope, grant } = readState(path) ?? {};
    return isGone(scope) || Date.parse(grant?.until ?? '') < Date.now();
  });
}

/** A location record is kept while its project has a run or grants. Without it, a new project there would inherit them. */
function orphanedLocationRecords(dir: string): string[] {
  const store = new Store(dir);
  return entriesOf(store.locations.dir).filter((path) => {
    const key = readState(path)?.place?.key;
    if (key === undefined || !isGone(key)) return false;
    return !store.runs.hasActive(key) && !listDir(projectStateFolder(dir, 'grants', key)).length;
  });
}

/** `repositories` are the git folders that may hold the copies of `strut undo`. `before` is the policy's cutoff time. */
export function expiredFiles(dir: string, repositories: readonly string[], before: number): ExpiredItems[] {
  const under = (...names: string[]) => entriesOf(...names.map((name) => join(dir, name)));
  const weekAgo = Date.now() - TEMPORARY_MS;
  const mayBeLeftovers = [...under('.', 'runs', 'keepers'), ...entriesOf(...under('grants', 'outputs'))];
  const isEmpty = (path: string) => isFolder(path) && listDir(path).length === 0;
  const orphanedPolicyBases = under(POLICY_BASES_FOLDER).filter((path) => isGone(readState(path)?.scope));
  const kinds: [what: string, paths: string[], unchangedSince: number][] = [
    ['session notes', under('watching', 'turns', 'memory', FORMATTING_FOLDER), weekAgo],
    ['parsed policies', under('parsed'), weekAgo],
    ['sums of pruned log files', under(TALLIES_FOLDER).filter((path) => isGone(join(dir, basename(path)))), Infinity],
    ['leftovers of killed writers', mayBeLeftovers.filter((path) => LEFTOVER.test(basename(path))), weekAgo],
    ['empty folders', under('grants', 'earlier-runs').filter(isEmpty), weekAgo],
    ['restore copies', entriesOf(...[dir, ...repositories].map((parent) => join(parent, UNDO_FOLDER))), before],
    ['reports', under('reports'), before],
    ['files of earlier runs', entriesOf(...under('earlier-runs')), before],
    ['runs of removed projects', orphanedRunFiles(dir, before), before],
    ['ended grants', endedGrants(dir), before],
    ['records of removed projects', [...orphanedLocationRecords(dir), ...orphanedPolicyBases], before],
  ];
  return kinds.map(([what, paths, since]) => {
    const found = paths.map((path) => ({ path, ...measure(path) })).filter(({ changed }) => changed < since);
    return {
      what,
      count: found.length,
      bytes: found.reduce((sum, { bytes }) => sum + bytes, 0),
      remove() {
        // The time is checked again, since a session may have used the file in the meantime.
        for (const { path } of found) if (measure(path).changed < since) rmSync(path, { force: true, recursive: true });
      },
    };
  });
}
