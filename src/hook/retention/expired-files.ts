// All that grows in strut's folder besides the log and the database, and when each may go.
import { lstatSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { LocationRecord } from '../../project/store/location-records.ts';
import { POLICY_BASES_FOLDER } from '../../project/store/policy-bases.ts';
import { projectStateFolder } from '../../project/store/state-folders.ts';
import { Store } from '../../project/store/store.ts';
import { TALLIES_FOLDER } from '../../project/store/tally.ts';
import { isFolder, listDir, statOf, walkFiles } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { DAY_MS } from '../../shared/time.ts';
import { FORMATTING_FOLDER } from '../../workflow/checks/formatting-marker.ts';
import { RESTORED_FOLDER } from '../../workflow/restore.ts';
import type { ExpiredItems } from './expired.ts';

/** For what is made again when needed, or belongs to a session. */
const SCRATCH_MS = 7 * DAY_MS;
/** What a killed writer leaves: its lock, or the file that it meant to rename. */
const LEFTOVER = /(?:\.lock|^(?:resident|off|.+\.json)\.\d+)$/;

const inside = (...dirs: string[]): string[] =>
  dirs.flatMap((dir) => (isFolder(dir) ? listDir(dir).map(({ name }) => join(dir, name)) : []));

/** Links are never followed. An empty folder has only its own time. */
function measure(path: string): { bytes: number; changed: number } {
  const files = isFolder(path) ? [...walkFiles(path)] : [];
  const all = (files.length > 0 ? files : [path]).flatMap((file) => lstatSync(file, { throwIfNoEntry: false }) ?? []);
  return {
    bytes: all.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0),
    changed: all.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
  };
}

/** Undefined for a file that is damaged or from a newer strut, which is then kept. */
function stored(
  path: string,
): { root?: string; scope?: string; grant?: { until?: string }; place?: LocationRecord } | undefined {
  const content = tryReadJson(path);
  return content?.format === 1 ? content : undefined;
}

const isGone = (place: unknown): boolean => typeof place === 'string' && !statOf(place);

/** A project's run, finished or not, and all that goes with it, stay for as long as the project does. */
function spentRuns(dir: string, before: number): string[] {
  const keyOf = (path: string) => basename(path).split('.')[0];
  const runs = inside(join(dir, 'runs')).filter((path) => path.endsWith('.json'));
  const living = new Set(
    runs.filter((path) => !isGone(stored(path)?.root) || measure(path).changed >= before).map(keyOf),
  );
  const parts = inside(...['steps', 'outputs', 'specs'].map((name) => join(dir, name)));
  return [...parts, ...runs].filter((path) => !living.has(keyOf(path)));
}

function spentGrants(dir: string): string[] {
  return inside(...inside(join(dir, 'grants'))).filter((path) => {
    const { scope, grant } = stored(path) ?? {};
    return isGone(scope) || Date.parse(grant?.until ?? '') < Date.now();
  });
}

/** A record outlasts its project's run and grants, or a new project at that path would inherit them. */
function spentPlaces(dir: string): string[] {
  const store = new Store(dir);
  return inside(store.locations.dir).filter((path) => {
    const key = stored(path)?.place?.key;
    return (
      key !== undefined &&
      isGone(key) &&
      !store.runs.hasActive(key) &&
      !listDir(projectStateFolder(dir, 'grants', key)).length
    );
  });
}

/** `repositories` are the git folders that may hold copies made by `strut restore`. */
export function expiredFiles(dir: string, repositories: readonly string[], before: number): ExpiredItems[] {
  const under = (...names: string[]) => inside(...names.map((name) => join(dir, name)));
  const scratch = Date.now() - SCRATCH_MS;
  const written = [...under('.', 'runs', 'keepers'), ...inside(...under('grants', 'outputs'))];
  const isEmpty = (path: string) => isFolder(path) && listDir(path).length === 0;
  const kinds: [what: string, paths: string[], unchangedSince: number][] = [
    ['session notes', under('watching', 'turns', 'memory', FORMATTING_FOLDER), scratch],
    ['parsed policies', under('parsed'), scratch],
    ['sums of pruned log files', under(TALLIES_FOLDER).filter((path) => isGone(join(dir, basename(path)))), Infinity],
    ['leftovers of killed writers', written.filter((path) => LEFTOVER.test(basename(path))), scratch],
    ['empty folders', under('grants', 'earlier-runs').filter(isEmpty), scratch],
    ['restore copies', inside(...[dir, ...repositories].map((place) => join(place, RESTORED_FOLDER))), before],
    ['reports', under('reports'), before],
    ['files of earlier runs', inside(...under('earlier-runs')), before],
    ['runs of removed projects', spentRuns(dir, before), before],
    ['ended grants', spentGrants(dir), before],
    [
      'records of removed projects',
      [...spentPlaces(dir), ...under(POLICY_BASES_FOLDER).filter((path) => isGone(stored(path)?.scope))],
      before,
    ],
  ];
  return kinds.map(([what, paths, since]) => {
    const found = paths.map((path) => ({ path, ...measure(path) })).filter(({ changed }) => changed < since);
    return {
      what,
      count: found.length,
      bytes: found.reduce((sum, { bytes }) => sum + bytes, 0),
      remove() {
        // Looked at again, since a session may have come back to it.
        for (const { path } of found) if (measure(path).changed < since) rmSync(path, { force: true, recursive: true });
      },
    };
  });
}
