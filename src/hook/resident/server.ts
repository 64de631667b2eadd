import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeferWork } from '../../engine/dispatch.ts';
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

const PATROL_MS = 1000;
const RETIRE_MS = 60_000;
const HANDOVER_MS = 5000;

/** The open store, unless its database has been moved or replaced, or has failed. */
function storeKeeper(dir: string): (isIdle: boolean) => Store {
  let store = new Store(dir);
  let opened: number | undefined;
  const retired: Store[] = []; // calls under way may still hold these
  return (isIdle) => {
    const now = statOf(databasePath(dir))?.ino;
    if (now !== opened || store.databaseFailed) {
      const last = store;
      retired.push(last);
      setTimeout(() => last.close(), RETIRE_MS).unref();
      store = new Store(dir);
    }
    // While one connection of a process is read-only, SQLite makes its new ones so too.
    if (isIdle) for (const last of retired.splice(0)) last.close();
    opened = now;
    return store;
  };
}

/** Answers hook calls for strut's folder `dir`. Resolves once it is idle, switched off, replaced or uninstalled. */
export async function runResidentServer(dir: string, modules: readonly GateDefinition[]): Promise<void> {
  const cache = new MemoryFileCache();
  const store = storeKeeper(dir);
  const secrets = { clientToken: randomBytes(16).toString('hex'), serverToken: randomBytes(16).toString('hex') };
  let lastCall = Date.now();

  /** What failed after a reply. The next one tells the person, even if the fault has passed by then. */
  const missed = new Set<string>();
  const takeMissed = () => [...missed].filter((failure) => missed.delete(failure));
  /** After a record has failed, calls wait for theirs again, so that each tells of its own. */
  let recordsFail = false;

  async function answer(request: ResidentRequest, reply: (text: string) => Promise<void>): Promise<void> {
    lastCall = Date.now();
    const records: Parameters<DeferWork>[0][] = [];
    const shared = {
      cache,
      store: store(underWay.size === 0),
      // Asked for once the gates have spoken. If one could not read the store, this very reply must say so.
      get later() {
        return recordsFail || this.store.databaseFailed ? undefined : records.push.bind(records);
      },
      missed: takeMissed,
    };
    try {
      const answered = await handleHook(request.payload, request.caller, modules, shared);
      if (recordsFail && !answered.stdout) recordsFail = false;
      // The relay is often woken on this very core, so work done before it has gone would hold it up.
      await reply(encodeReply(answered));
    } catch (error) {
      if (!(error instanceof NeedsCallerProcess)) throw error;
      return reply(encodeFallbackReply(request));
    }
    for (const record of records) {
      for (const failure of await record()) missed.add(failure);
      recordsFail ||= missed.size > 0;
    }
  }

  // A call's records follow its reply, so they can outlast its connection.
  const underWay = new Set<Promise<void>>();
  const tracked: typeof answer = (request, reply) => {
    const work: Promise<void> = answer(request, reply).finally(() => underWay.delete(work));
    underWay.add(work);
    return work;
  };

  const server = createServer({ noDelay: true }, (socket) => handleConnection(socket, secrets, tracked)).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  const runtime = basename(runtimeRoot());
  const { port } = server.address() as AddressInfo;
  const line = formatAddress({
    runtime,
    port,
    ...secrets,
    pid: process.pid,
    started: processStartTime(process.pid) ?? '',
  });
  const path = addressPath(dir);
  // One that was only slow may still owe records. It ends by itself once it sees the new address.
  const replaced = findRunningResident(dir);
  if (replaced) setTimeout(() => killResident(replaced), HANDOVER_MS).unref();
  writeFileSync(`${path}.${process.pid}`, line, { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
  rmSync(startLockPath(dir), { force: true, recursive: true });

  const isListed = () => readText(path) === line;
  async function isWanted(): Promise<boolean> {
    const { global } = await loadPolicy(dir, { [CLIENT_ENV.configDir]: join(dir, '..') }, cache);
    const isCurrent = currentRuntime(dir)?.name === runtime && statOf(runtimeRoot()) !== undefined;
    return global.resident.enabled && isCurrent && Date.now() - lastCall < global.resident.idle_minutes * 60_000;
  }
  do await sleep(PATROL_MS);
  while (isListed() && (await isWanted()));
  if (isListed()) rmSync(path);
  await once(server.close(), 'close');
  await Promise.allSettled(underWay);
}
