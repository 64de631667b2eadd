// A branch may be left out only if the real shell is certain to skip it. This file says when that can be known.

import { accessSync, constants, lstatSync, type Stats, statSync } from 'node:fs';
import { ignoreError } from '../../shared/errors.ts';
import { isWithin, resolveRealPath } from '../../shared/files.ts';
import { type Effect, isFileEffect } from '../effect.ts';
import type { Shell, ShellStatus } from './shell.ts';

/** Commands all of whose changes, to files and to the shell, are simulated. A program that is not opaque may still have others. */
const EXACT = new Set(
  `: [ test true false echo printf cd pushd popd pwd export exit break continue eval source . sh bash zsh dash
  ls cat head tail grep wc cut diff cmp stat date which whoami dirname basename`.split(/\s+/),
);
const CHANGES_FILES = /^(?:rm(?: -[rf]+)?|cp|mv|touch|mkdir|tee)(?: -[fpv]+| [^-\0 ][^\0 ]*)+$/;
const EXACT_WITH_ARGUMENTS =
  /^(?:set(?: -[euxo]+| pipefail)+|command -v \S+|git (?:status|log|diff|show|rev-parse|ls-files|check-ignore)(?: .*)?)$/s;
/** Each test is compared with each change. */
const MAX_CHANGES = 100;
/** What is there differs from process to process. */
const VOLATILE = /^\/(?:dev(?!\/shm\/)|proc|sys)(?:\/|$)/;

/** Whether the simulation has so far matched what the real shell will do. */
export function isExact({ analysis: { effects }, line, functions }: Shell): boolean {
  for (; line.isExact && line.exactEffects < effects.length; line.exactEffects++) {
    const effect = effects[line.exactEffects] as Effect;
    if (isFileEffect(effect)) line.changed.push(effect.path, ...(effect.kind === 'move' ? [effect.from] : []));
    line.isExact = line.changed.length <= MAX_CHANGES;
    if (effect.kind !== 'run') continue;
    const [program = ''] = effect.argv;
    const command = effect.argv.join(' ');
    const isListed =
      EXACT.has(program) || functions.has(program) || EXACT_WITH_ARGUMENTS.test(command) || CHANGES_FILES.test(command);
    line.isExact = isListed && !effect.opaque;
  }
  return line.isExact && !line.outOfOrder;
}

/** Runs commands that the real shell runs later, repeatedly or beside others, so that the disk says nothing about their tests. */
export async function outOfOrder<T>({ line }: Shell, work: () => Promise<T>): Promise<T> {
  line.outOfOrder++;
  const result = await work();
  line.outOfOrder--;
  return result;
}

const stateOf = (shell: Shell) => [
  shell.cwd,
  shell.folderStack,
  shell.exported.size,
  ...shell.variables.values(),
  ...shell.functions.values(),
];

/** Runs commands that the real shell may skip. If they change the shell or the disk, the simulation is a guess from then on. */
export async function perhaps<T>(shell: Shell, work: () => Promise<T>): Promise<T> {
  const { line, analysis } = shell;
  const start = analysis.effects.length;
  const before = line.isExact ? stateOf(shell) : undefined;
  line.unknownConditions++;
  const result = await work();
  line.unknownConditions--;
  const changesDisk = (effect: Effect) => isFileEffect(effect) || (effect.kind === 'run' && effect.name === 'mkdir');
  if (
    before &&
    (stateOf(shell).some((part, at) => part !== before[at]) || analysis.effects.slice(start).some(changesDisk))
  )
    line.isExact = false;
  return result;
}

const FILE_TESTS: Record<string, (stats: Stats, path: string) => ShellStatus> = {
  '-e': () => true,
  '-f': (stats) => stats.isFile(),
  '-d': (stats) => stats.isDirectory(),
  '-s': (stats) => stats.size > 0,
  '-L': (stats) => stats.isSymbolicLink(),
  '-h': (stats) => stats.isSymbolicLink(),
  '-r': (_, path) => mayAccess(path, constants.R_OK),
  '-x': (_, path) => mayAccess(path, constants.X_OK),
};

const mayAccess = (path: string, mode: number) => ignoreError(() => accessSync(path, mode) ?? true);

/** Decides a test such as `-f .env`, on a path that the line has not changed. */
export function testFile(shell: Shell, operator: string, word: string): ShellStatus {
  const test = /^-\w$/.test(operator) && FILE_TESTS[operator];
  const path = shell.locate(word);
  if (!test || !path || !isExact(shell)) return undefined;
  const { disk } = shell.analysis;
  const places = [disk.realPath(path), disk.realPathNoFollow(path)];
  const overlaps = (changed: string) => places.some((place) => isWithin(changed, place) || isWithin(place, changed));
  if (VOLATILE.test(path) || places.some((place) => VOLATILE.test(place)) || shell.line.changed.some(overlaps))
    return undefined;
  return ignoreError(() => {
    // A new folder has no effect of its own, and a moved link leads the path elsewhere.
    const entry = disk.lookup(path);
    if ((entry && !entry.diskPath) || resolveRealPath(path) !== places[0]) return undefined;
    const stats = (/[Lh]/.test(operator) ? lstatSync : statSync)(path, { throwIfNoEntry: false });
    if (!stats) return disk.lstat(path) ? undefined : false;
    return test(stats, path);
  });
}
