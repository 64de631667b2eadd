// A lock for work that may last as long as a test suite. It does not expire while its holder is alive, however busy.
// The lock is a folder with one file in it, which describes the holder. No two holders' files share a name, so
// removing a dead holder's file can never release the lock of the next.
import { mkdirSync, readlinkSync, renameSync, rmdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, ignoreError } from '../../shared/errors.ts';
import { isSymlink, listDir, statOf } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { lazy } from '../../shared/lazy.ts';
import { formatProblem } from '../../shared/problem.ts';
import { processStartTime } from '../../shared/process-start.ts';
import { formatDuration } from '../../shared/text.ts';
import { formatLocalTime } from '../../shared/time.ts';
import { LockHeld } from './store-errors.ts';

/** A process in another container cannot be looked up, so it is presumed dead once its heartbeat is this old. */
const HEARTBEAT_TIMEOUT_MS = 5 * 60_000;
const HEARTBEAT_MS = 10_000;
/** If the lock keeps changing hands, the total wait is at most this many times `waitMs`. */
const TOTAL_WAIT_FACTOR = 5;

interface Holder {
  pid: number;
  started?: string;
  /** The host and pid namespace in which `pid` is valid. */
  host: string;
  doing: string;
  since: number;
}

export interface LockRequest {
  /** What the lock protects, for the message. */
  subject: string;
  /** How this process is named to another that finds the lock taken. */
  holderLabel: string;
  /** A holder that has had the lock for longer than this is not waited for. */
  waitMs: number;
}

const thisProcess = lazy(() => {
  const namespace = isSymlink('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return { pid: process.pid, started: processStartTime(process.pid), host: `${hostname()} ${namespace}` };
});

/** This process's command, without its options and their values, which may hold a secret. */
export function currentCommandName(): string {
  const [, program = 'strut', ...args] = process.argv;
  const length = ['workflow', 'tasks', 'spec'].includes(args[0] ?? '') ? 2 : 1;
  const words = args.slice(0, length).filter((word) => /^[a-z]+$/.test(word));
  return `\`${[basename(program).replace(/\.\w+$/, ''), ...words].join(' ')}\``;
}

function lockHeldError({ pid, host, doing, since }: Holder, subject: string): LockHeld {
  const isHere = host === thisProcess().host;
  const who = `${doing} (pid ${pid}${isHere ? '' : ', in another container or on another machine'})`;
  const problem = `${who} has been working on ${subject} since ${formatLocalTime(since)} (${formatDuration(Date.now() - since)}), and strut runs one such command at a time.`;
  const stop = isHere
    ? `\`kill ${pid}\` stops it`
    : `its lock ends ${formatDuration(HEARTBEAT_TIMEOUT_MS)} after it is stopped`;
  const next = `wait for it to end, then run \`strut-workflow status\` to see what is left to do. If it hangs, ${stop}`;
  return new LockHeld(formatProblem({ problem, next }));
}

function isAlive({ pid, started, host }: Holder, file: string): boolean {
  if (host === thisProcess().host) return processStartTime(pid) === started;
  return Date.now() - (statOf(file)?.mtimeMs ?? 0) < HEARTBEAT_TIMEOUT_MS;
}

function release(lock: string, name: string): void {
  rmSync(join(lock, name), { force: true, recursive: true });
  ignoreError(() => rmdirSync(lock)); // fails if the next holder has taken it already
}

/** The lock's holder, if it is alive. A dead holder's lock is released. */
function holderOf(lock: string): Holder | undefined {
  for (const { name } of listDir(lock)) {
    const holder: Holder | undefined = tryReadJson(join(lock, name));
    if (holder && isAlive(holder, join(lock, name))) return holder;
    release(lock, name);
  }
  return undefined;
}

/** A folder can be renamed only onto a free name or an empty folder, so one process alone succeeds. */
function tryAcquire(lock: string, name: string, doing: string): boolean {
  const draft = `${lock}.${name}.lock`;
  try {
    mkdirSync(draft);
    writeFileSync(join(draft, name), JSON.stringify({ ...thisProcess(), doing, since: Date.now() } satisfies Holder));
    renameSync(draft, lock);
    return true;
  } catch (error) {
    rmSync(draft, { force: true, recursive: true });
    if (['ENOTEMPTY', 'EEXIST'].includes(errorCode(error) ?? '') || listDir(lock).length) return false;
    throw error;
  }
}

/** Runs `work` while holding `PATH.lock`. Throws `LockHeld`. */
export async function withAsyncLock<T>(path: string, request: LockRequest, work: () => Promise<T>): Promise<T> {
  const { subject, holderLabel, waitMs } = request;
  const lock = `${path}.lock`;
  const name = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  const deadline = Date.now() + TOTAL_WAIT_FACTOR * waitMs;
  for (;;) {
    const holder = holderOf(lock);
    if (!holder && tryAcquire(lock, name, holderLabel)) break;
    if (holder && Date.now() > Math.min(holder.since + waitMs, deadline)) throw lockHeldError(holder, subject);
    await sleep(10 + Math.random() * 40);
  }
  // This fails if strut's folder was removed meanwhile, which `work` will report itself.
  const touch = () => ignoreError(() => utimesSync(join(lock, name), new Date(), new Date()));
  const heartbeat = setInterval(touch, HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    release(lock, name);
  }
}
