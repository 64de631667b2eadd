// How a command in the sandbox talks to the server outside: JSON lines over named pipes, as the sandbox blocks sockets.
// The server listens on a pipe in a folder of its own. A command makes two more pipes there, and sends it their name.
import { closeSync, constants, fstatSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BashExit, BashOptions, Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { errorCode, ignoreError, Refused } from '../../shared/errors.ts';
import { listDir, statOf } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { failureCause, runProcessSync } from '../../shared/processes.ts';
import { streamLines } from '../../shared/stream-lines.ts';
import { createTempFolder } from '../../shared/temp-folder.ts';

export interface CommandRequest {
  program: 'strut' | 'strut-workflow';
  args: string[];
  cwd: string;
  /** Only ever handed back, for the project's code. */
  env: Env;
}

export type FromInside =
  { request: CommandRequest } | { input: string } | { id: number; output: string } | { id: number; exit: BashExit };

export type FromOutside =
  /** The hook started this server for other commands. */
  | { declined: true }
  | { stream: 'stdout' | 'stderr'; text: string }
  | { wantsInput: true }
  | ({ id: number; line: string } & Pick<BashOptions, 'cwd' | 'env' | 'seconds'>)
  | { id: number; stop: true }
  | { status: number };

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK, O_NOFOLLOW } = constants;
const LISTENER = 'listener';
const NAME = /^[\w-]{1,64}$/;
const MAX_MESSAGE_BYTES = 64 << 20;
const POLL_MS = 2;

const tagOf = (env: Env): string => `call-${env[CLIENT_ENV.pid]}`;

export const createServerFolder = (tmpDir: string, env: Env): string => createTempFolder(tagOf(env), tmpDir);

/** The folders of this client's servers, newest first. */
export function serverFolders(tmpDir: string, env: Env): string[] {
  const madeAt = (dir: string) => statOf(join(dir, LISTENER))?.birthtimeMs ?? 0;
  return listDir(tmpDir)
    .flatMap(({ name }) => (name.startsWith(`strut-${tagOf(env)}-`) ? join(tmpDir, name) : []))
    .sort((a, b) => madeAt(b) - madeAt(a));
}

function makePipes(paths: string[], env: Env): void {
  const result = runProcessSync('mkfifo', ['-m', '600', ...paths], { env });
  if (result.exitCode !== 0) throw new Refused(`strut could not make a pipe for the sandbox: ${failureCause(result)}`);
}

/** Undefined for anything but a named pipe, as the sandbox can put a link in its place. */
function openPipe(path: string, mode: number): number | undefined {
  const fd = ignoreError(() => openSync(path, mode | O_NONBLOCK | O_NOFOLLOW));
  return fd === undefined || fstatSync(fd).isFIFO() ? fd : void closeSync(fd);
}

const socketOn = (fd: number, readable: boolean): Socket =>
  new Socket({ fd, readable, writable: !readable }).on('error', () => {});

/** Ends when the socket does, for whatever reason. */
async function* linesOf(socket: Socket): AsyncGenerator<string> {
  try {
    for await (const line of streamLines(socket, MAX_MESSAGE_BYTES)) yield `${line ?? ''}`;
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
}

/** One command's connection. It ends when the process at the other end does. */
export class Channel<Sent, Received> {
  readonly #reader: Socket;
  readonly #writer: Socket;

  constructor(readFd: number, writeFd: number) {
    this.#reader = socketOn(readFd, true);
    this.#writer = socketOn(writeFd, false);
  }

  send(message: Sent): void {
    this.#writer.write(`${JSON.stringify(message)}\n`);
  }

  async *messages(): AsyncGenerator<Received> {
    for await (const line of linesOf(this.#reader)) yield Object(tryParseJson(line));
  }

  close(): void {
    this.#reader.destroy();
    this.#writer.destroy();
  }
}

const pipesOf = (dir: string, name: string) => ({ up: join(dir, `${name}.up`), down: join(dir, `${name}.down`) });

/** Listens in the empty folder `dir`, until `close`. What a channel receives may have any shape. */
export function listen(dir: string, env: Env) {
  makePipes([join(dir, LISTENER)], env);
  // Open for writing too, or it would end with the first command.
  const socket = socketOn(openSync(join(dir, LISTENER), O_RDWR | O_NONBLOCK | O_NOFOLLOW), true);
  async function* channels(): AsyncGenerator<Channel<FromOutside, Record<string, unknown>>> {
    for await (const name of linesOf(socket)) {
      if (!NAME.test(name)) continue;
      const { up, down } = pipesOf(dir, name);
      const readFd = openPipe(up, O_RDONLY);
      if (readFd === undefined) continue;
      const writeFd = openPipe(down, O_WRONLY);
      if (writeFd === undefined) closeSync(readFd);
      else yield new Channel(readFd, writeFd);
    }
  }
  return { channels: channels(), close: () => void socket.destroy() };
}

/** False if no server listens in `dir` any more. */
function tellListener(dir: string, text: string): boolean {
  const fd = openPipe(join(dir, LISTENER), O_WRONLY);
  if (fd === undefined) return false;
  ignoreError(() => writeSync(fd, text));
  closeSync(fd);
  return true;
}

/** Reading an empty pipe would have to wait if it has a writer, and gives the end of the file if it has none. */
const hasWriter = (fd: number): boolean => ignoreError(() => readSync(fd, Buffer.alloc(1)), 'EAGAIN') === undefined;

/** Connects to the server whose folder is `dir`. Undefined if it has ended. */
export async function connect(dir: string, env: Env): Promise<Channel<FromInside, FromOutside> | undefined> {
  const isListening = () => tellListener(dir, '');
  if (!isListening()) return undefined;
  const name = crypto.randomUUID();
  const { up, down } = pipesOf(dir, name);
  try {
    makePipes([up, down], env);
    const [readFd, writeFd] = [openSync(down, O_RDONLY | O_NONBLOCK), openSync(up, O_RDWR | O_NONBLOCK)];
    tellListener(dir, `${name}\n`);
    while (!hasWriter(readFd) && isListening()) await sleep(POLL_MS);
    if (hasWriter(readFd)) return new Channel(readFd, writeFd);
    for (const fd of [readFd, writeFd]) closeSync(fd);
  } catch (error) {
    if (isListening()) throw error;
  } finally {
    // Before any of the project's code runs, so that it finds no pipe to write to.
    for (const path of [up, down]) rmSync(path, { force: true });
  }
  return undefined;
}
