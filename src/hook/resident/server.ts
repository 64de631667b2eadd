import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeferWork } from '../../engine/after-hooks.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { loadPolicy } from '../../project/policy/load.ts';
import { Store } from '../../project/store/store.ts';
import { databasePath } from '../../project/store/store-errors.ts';
import { NeedsCallerProcess } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { currentRuntime } from '../../shared/current-runtime.ts';
import { MemoryFileCache } from '../../shared/file-cache.ts';
import { readText, statOf } from '../../shared/files.ts';
import { processStartTime } from '../../shared/process-start.ts';
import { runtimeRoot } from '../../shared/runtime.ts';
import { handleHook } from '../handle-hook.ts';
import { addressPath, findRunningResident, formatAddress, killResident } from './address.ts';
import { handleConnection } from './connection.ts';
import { encodeFallbackReply, encodeReply, type ResidentRequest } from './protocol.ts';
import { startLockPath } from './start.ts';

const EXIT_CHECK_MS = 1000;
const CLOSE_OLD_STORE_MS = 60_000;
const HANDOVER_MS = 5000;

/** Returns a function that gives the open store, and reopens it if its database was moved or replaced, or has failed. */
function reopeningStore(dir: string): (isIdle: boolean) => Store {
  let store = new Store(dir);
  let opened: number | undefined;
  const retired: Store[] = []; // calls in progress may still be using these
  return (isIdle) => {
    const inode = statOf(databasePath(dir))?.ino;
    if (inode !== opened || store.databaseFailed) {
      const last = store;
      retired.push(last);
      setTimeout(() => last.close(), CLOSE_OLD_STORE_MS).unref();
      store = new Store(dir);
    }
    // Closed as soon as possible: while a process has a read-only connection, SQLite makes its new ones read-only too.
    if (isIdle) for (const last of retired.splice(0)) last.close();
    opened = inode;
    return store;
  };
}

/** Answers hook calls for strut's folder `dir`. Resolves once it is idle, switched off, replaced or uninstalled. */
export async function runResidentServer(dir: string, modules: readonly GateDefinition[]): Promise<void> {
  const cache = new MemoryFileCache();
  const getStore = reopeningStore(dir);
  const tokens = { clientToken: randomBytes(16).toString('hex'), serverToken: randomBytes(16).toString('hex') };
  let lastCall = Date.now();

  /** Errors from work that was deferred until after a reply. A later reply reports them, even if the cause is gone. */
  const unreported = new Set<string>();
  const takeUnreported = () => [...unreported].filter((failure) => unreported.delete(failure));
  /** Once deferred work has failed, nothing is deferred until a call succeeds, so that each reports its own failure. */
  let isFailing = false;

  async function answer(request: ResidentRequest, reply: (text: string) => Promise<void>): Promise<void> {
    lastCall = Date.now();
    const deferred: Parameters<DeferWork>[0][] = [];
    const shared = {
      cache,
      store: getStore(inProgress.size === 0),
      // A getter, because it is read after the gates have run: if one could not read the store, this reply must say so.
      get later() {
        return isFailing || this.store.databaseFailed ? undefined : deferred.push.bind(deferred);
      },
      missed: takeUnreported,
    };
    try {
      const answered = await handleHook(request.payload, request.caller, modules, shared);
      if (isFailing && !answered.stdout) isFailing = false;
      // Wait until hook.sh has disconnected: it often runs on this same core, so working sooner would delay it.
      await reply(encodeReply(answered, request.caller));
    } catch (error) {
      if (!(error instanceof NeedsCallerProcess)) throw error;
      return reply(encodeFallbackReply(request));
    }
    for (const work of deferred) {
      for (const failure of await work()) unreported.add(failure);
      isFailing ||= unreported.size > 0;
    }
  }

  // Deferred work can outlast its connection, so the server's `close` is not enough to wait for before exiting.
  const inProgress = new Set<Promise<void>>();
  const tracked: typeof answer = (request, reply) => {
    const work: Promise<void> = answer(request, reply).finally(() => inProgress.delete(work));
    inProgress.add(work);
    return work;
  };

  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    handleConnection(socket, tokens, tracked);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const runtime = basename(runtimeRoot());
  const { port } = server.address() as AddressInfo;
  const started = processStartTime(process.pid) ?? '';
  const line = formatAddress({ runtime, port, ...tokens, pid: process.pid, started });
  const path = addressPath(dir);
  // The previous resident may be slow rather than frozen. It gets time to finish its work and exit before it is killed.
  const replaced = findRunningResident(dir);
  if (replaced) setTimeout(() => killResident(replaced), HANDOVER_MS).unref();
  writeFileSync(`${path}.${process.pid}`, line, { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
  rmSync(startLockPath(dir), { force: true, recursive: true });

  const ownsAddress = () => readText(path) === line;
  async function shouldKeepRunning(): Promise<boolean> {
    const { global } = await loadPolicy(dir, { [CLIENT_ENV.configDir]: join(dir, '..') }, cache);
    const isCurrent = currentRuntime(dir)?.name === runtime && statOf(runtimeRoot()) !== undefined;
    return global.resident.enabled && isCurrent && Date.now() - lastCall < global.resident.idle_minutes * 60_000;
  }
  do await sleep(EXIT_CHECK_MS);
  while (ownsAddress() && (await shouldKeepRunning()));
  if (ownsAddress()) rmSync(path);
  server.close();
  while (inProgress.size) await Promise.allSettled(inProgress);
  // A link would stay open for ever. Its module asks again over a new one, as hook.sh asks the cold hook.
  for (const socket of sockets) socket.destroy();
}
