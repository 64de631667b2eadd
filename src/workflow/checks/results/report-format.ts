// The files in one temporary folder that strut shares with its reporters, which run inside the project's processes.
import type { TestResult } from './test-result.ts';

/** A result as a runner gave it, with nothing masked or shortened yet. */
export interface RawTestResult {
  /** Absolute. */
  file?: string;
  /** Absent if the result is about the whole file. */
  name?: string;
  outcome: TestResult['outcome'];
  message?: string;
  /** Set if the file did not load. With `true`, strut works out the cause from the message. */
  loadError?: true | TestResult['loadError'];
}

/** A test command that has ended. */
export interface FinishedCommand {
  /** The real path of the project, or of the copy that it ran in. */
  root: string;
  /** Its working directory, followed by those of its Node processes. */
  folders: [string, ...string[]];
  /** Without colour codes. */
  output: string;
  /** When it started, by the file system's clock, so that it can be compared with mtimes. */
  startedMs: number;
}

export interface RunnerReport {
  /** Absent for a report that was read from the build tool's own files. */
  runner?: string;
  results: RawTestResult[];
  stoppedEarly: boolean;
}

/** One line of a report. A report without `ended` is that of a runner that crashed or was killed. */
export type ReportLine =
  | { started: string }
  | { result: RawTestResult }
  /** The results from this index on turned out to be inside a todo test. */
  | { todoFrom: number }
  | { ended: true; stoppedEarly: boolean };

/** Each runner's process writes one file of JSON lines here. The names sort by starting time. */
export const REPORTS_DIR = 'reports';

/** Lists the working directories of the command's Node processes, to which their output's paths are relative. */
export const WORKING_DIRS_FILE = 'folders.txt';

/** Holds `EnvAdditions` as JSON. */
export const ENV_ADDITIONS_FILE = 'additions.json';

/** Holds `Focus` as JSON, or null. */
export const FOCUS_FILE = 'focus.json';

/** The option `focus` of a check command, with real, absolute paths. */
export interface Focus {
  root: string;
  files?: string[];
}

/** What strut puts at the front of environment variables to load its reporters. */
export type EnvAdditions = Record<string, { item: string; separator: string }>;

export function removeEnvAdditions(env: NodeJS.ProcessEnv, additions: EnvAdditions): void {
  for (const [name, { item, separator }] of Object.entries(additions)) {
    if (!env[name]?.includes(item)) continue;
    const rest = env[name].replaceAll(item + separator, '').replaceAll(separator + item, '');
    if (rest && rest !== item) env[name] = rest;
    else delete env[name];
  }
}

export function applyEnvAdditions(env: NodeJS.ProcessEnv, additions: EnvAdditions): void {
  removeEnvAdditions(env, additions);
  for (const [name, { item, separator }] of Object.entries(additions))
    env[name] = env[name] ? item + separator + env[name] : item;
}

/** Joins a test's name to those of its suites. */
export const fullTestName = (parts: readonly string[]): string => parts.filter(Boolean).join(' > ');

/** One result for each file that a compiler found errors in. */
export function loadErrorResults(errors: Iterable<readonly [file: string, message: string]>): RawTestResult[] {
  const byFile = new Map<string, Set<string>>();
  for (const [file, message] of errors) byFile.set(file, (byFile.get(file) ?? new Set<string>()).add(message));
  return [...byFile].map(([file, all]) => ({ file, outcome: 'failed', message: [...all].join('\n'), loadError: true }));
}
