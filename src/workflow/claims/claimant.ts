import type { Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { processStartTime } from '../../shared/process-start.ts';

/** Who asks for a task. A claim with a pid ends when that process dies; one without must be released or lapse. */
export interface Claimant {
  session: string;
  pid: number | null;
  started: string | null;
  /** Match the tab by its process alone, because `/clear` gives a running client a new session id. */
  identifiedByPid: boolean;
  /** A person may release or finish tasks that others hold. */
  isPerson: boolean;
}

function processOf(text: string | undefined): Pick<Claimant, 'pid' | 'started'> {
  const started = /^[1-9]\d{0,8}$/.test(text ?? '') ? processStartTime(Number(text)) : undefined;
  return started ? { pid: Number(text), started } : { pid: null, started: null };
}

export const clientClaimant = (env: Env, session = env[CLIENT_ENV.sessionId] ?? 'unnamed'): Claimant => ({
  session,
  ...processOf(env[CLIENT_ENV.pid]),
  identifiedByPid: true,
  isPerson: false,
});

/** Who runs a command: the session or pid in its options, else the client that it runs in, else a person. */
export function commandClaimant(env: Env, given: { session?: string; pid?: string }): Claimant {
  const { session, pid = env[CLIENT_ENV.pid] } = given;
  if (session === undefined && given.pid === undefined) {
    if (env[CLIENT_ENV.isAgent] || env[CLIENT_ENV.pid]) return clientClaimant(env);
    return { session: `terminal-${process.ppid}`, pid: null, started: null, identifiedByPid: false, isPerson: true };
  }
  const named = processOf(pid);
  if (given.pid !== undefined && !named.pid) throw new BadInput(`--pid ${pid} is not a running process.`);
  return { session: session ?? `pid-${pid}`, ...named, identifiedByPid: session === undefined, isPerson: false };
}

/** Stops an agent from ending another session's claim by passing that session's pid. */
export function assertOwnPid(env: Env, { pid }: { pid?: string }): void {
  if (env[CLIENT_ENV.pid] && pid !== undefined && pid !== env[CLIENT_ENV.pid]) {
    throw new Refused('Inside Claude Code a session ends only its own claims. Leave out --pid.');
  }
}
