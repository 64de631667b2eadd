// The server's view of a command in the sandbox. Anything in there can write to the channel, so each message is checked.
import { isAbsolute } from 'node:path';
import type { BashExit, RunBash } from '../../shared/caller.ts';
import { splitLines } from '../../shared/text.ts';
import { asJsonFields } from '../json-fields.ts';
import type { Channel, CommandRequest, FromOutside } from './channel.ts';

const INTERRUPTED: BashExit = { exitCode: null, cutShort: 'was interrupted' };

const isWord = (value: unknown): value is string => typeof value === 'string' && !value.includes('\0');

function readRequest(value: unknown): CommandRequest | undefined {
  const { program, args, cwd, env } = asJsonFields(value);
  if (program !== 'strut' && program !== 'strut-workflow') return undefined;
  if (!Array.isArray(args) || !args.every(isWord) || !isWord(cwd) || !isAbsolute(cwd)) return undefined;
  const variables = Object.entries(asJsonFields(env)).flatMap(([name, text]) => (isWord(text) ? [[name, text]] : []));
  return { program, args, cwd, env: Object.fromEntries(variables) };
}

function readExit(value: unknown): BashExit {
  const { exitCode, cutShort } = asJsonFields(value);
  if (typeof exitCode === 'number') return { exitCode };
  return isWord(cutShort) && cutShort ? { exitCode: null, cutShort } : INTERRUPTED;
}

/** It serves as the command's terminal, and runs the project's code. */
export class InsideCommand {
  /** Undefined if the first message is no request. */
  readonly request: Promise<CommandRequest | undefined>;
  /** Resolves when the process inside has closed the channel or ended. */
  readonly gone: Promise<void>;
  readonly stdout = { write: (text: string) => this.channel.send({ stream: 'stdout', text }) };
  readonly stderr = { write: (text: string) => this.channel.send({ stream: 'stderr', text }) };
  readonly #interrupt = new AbortController();
  readonly #running = new Map<unknown, { onOutput?(text: string): void; end(exit: BashExit): void }>();
  #onInput?: (text: string | undefined) => void;
  #lastId = 0;

  constructor(private readonly channel: Channel<FromOutside, Record<string, unknown>>) {
    const messages = channel.messages();
    this.request = messages.next().then(({ value }) => readRequest(value?.request));
    this.gone = this.request.then(() => this.#hear(messages));
  }

  async #hear(messages: AsyncIterable<Record<string, unknown>>): Promise<void> {
    for await (const { id, input, output, exit } of messages) {
      if (typeof input === 'string') this.#onInput?.(input);
      if (typeof output === 'string') this.#running.get(id)?.onOutput?.(output);
      if (exit) this.#running.get(id)?.end(readExit(exit));
    }
    this.channel.close();
    this.#interrupt.abort();
    this.#onInput?.(undefined);
    for (const { end } of this.#running.values()) end(INTERRUPTED);
  }

  async readInput(): Promise<string> {
    this.#interrupt.signal.throwIfAborted();
    this.channel.send({ wantsInput: true });
    const input = await new Promise<string | undefined>((resolve) => {
      this.#onInput = resolve;
    });
    this.#interrupt.signal.throwIfAborted();
    return input ?? '';
  }

  async *inputLines(): AsyncIterable<string> {
    yield* splitLines(await this.readInput());
  }

  catchInterrupt(): AbortSignal {
    return this.#interrupt.signal;
  }

  readonly run: RunBash = async (line, { cwd, env, seconds, signal, onOutput }) => {
    if (signal?.aborted || this.#interrupt.signal.aborted) return INTERRUPTED;
    const id = ++this.#lastId;
    const stop = () => this.channel.send({ id, stop: true });
    signal?.addEventListener('abort', stop);
    this.channel.send({ id, line, cwd, env, seconds });
    const exit = await new Promise<BashExit>((end) => this.#running.set(id, { onOutput, end }));
    this.#running.delete(id);
    signal?.removeEventListener('abort', stop);
    return exit;
  };

  decline(): Promise<void> {
    this.channel.send({ declined: true });
    return this.gone;
  }

  /** Resolves once the process inside has read everything. */
  end(status: number): Promise<void> {
    this.channel.send({ status });
    return this.gone;
  }
}
