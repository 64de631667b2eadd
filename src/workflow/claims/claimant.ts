import type { Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput, Refused } from '../../shared/errors.ts';
import { processStartTime } from '../../shared/process-start.ts';

/** Who asks for a task. Without a process, a claim ends only by release or by lapsing. */
export interface Claimant {
  session: string;
  pid: number | null;
  started: string | null;
  /** A client keeps its process and changes its session id at `/clear`, so the process is what counts. */
  keepsProcess: boolean;
  /** May release or finish what another holds. */
  isPerson: boolean;
}

function processOf(text: string | undefined): Pick<Claimant, 'pid' | 'started'> {
  const started = /^[1-9]\d{0,8}$/.test(text ?? '') ? processStartTime(Number(text)) : undefined;
  return started ? { pid: Number(text), started } : { pid: null, started: null };
}

export const clientClaimant = (env: Env, session = env[CLIENT_ENV.sessionId] ?? 'unnamed'): Claimant => ({
  session,
  ...processOf(env[CLIENT_ENV.pid]),
  keepsProcess: true,
  isPerson: false,
});

/** The caller of a command: whom the options name, else the client that it runs in, else a person. */
export function commandClaimant(env: Env, given: { session?: string; pid?: string }): Claimant {
  const { session, pid = env[CLIENT_ENV.pid] } = given;
  if (session === undefined && given.pid === undefined) {
    if (env[CLIENT_ENV.isAgent] || env[CLIENT_ENV.pid]) return clientClaimant(env);
    return { session: `terminal-${process.ppid}`, pid: null, started: null, keepsProcess: false, isPerson: true };
  }
  const named = processOf(pid);
  if (given.pid !== undefined && !named.pid) throw new BadInput(`--pid ${pid} is no running process.`);
  return { session: session ?? `pid-${pid}`, ...named, keepsProcess: session === undefined, isPerson: false };
}

/** Naming another's process must not let an agent end that one's claim. */
export function assertOwnPid(env: Env, { pid }: { pid?: string }): void {
  if (env[CLIENT_ENV.pid] && pid !== undefined && pid !== env[CLIENT_ENV.pid]) {
    throw new Refused('Inside Claude Code a session ends only its own claims. Leave out --pid.');
  }
}
