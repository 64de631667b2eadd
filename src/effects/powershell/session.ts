import { type Call, UNKNOWN } from '../call.ts';
import { locate, MAX_DEPTH, tooDeep } from '../line.ts';
import type { Token } from './tokenize.ts';

/** An object in a pipeline. A file is its full path. */
export type Item = string | { block: Token[] } | Map<string, Item[]>;

export const textOf = (item: Item | undefined): string => (typeof item === 'string' ? item : UNKNOWN);

export const joined = (items: Item[], by = ' '): string => items.map(textOf).join(by);

export const blockOf = (item: Item | undefined): Token[] | undefined =>
  typeof item === 'object' && 'block' in item ? item.block : undefined;

/** Past this many steps, loops and functions are no longer followed. */
const MAX_STEPS = 10_000;

/** The state of one PowerShell, as far as it can be known. */
export class Session {
  /** Undefined after a change to a folder that cannot be known. */
  cwd: string | undefined;
  readonly folders: (string | undefined)[] = [];
  readonly functions = new Map<string, Token[]>();
  readonly env: Record<string, string | undefined>;
  readonly #variables = new Map<string, Item[]>([
    ['null', []],
    ['true', ['True']],
    ['false', ['False']],
  ]);
  readonly #running = new Set<unknown>();
  #depth = 0;
  #steps = 0;

  constructor(readonly shell: Call) {
    this.cwd = shell.locate('.');
    this.env = { ...shell.env };
  }

  /** The shell's call, as seen from the present folder. */
  get call(): Call {
    return { ...this.shell, locate: (word) => locate(this.cwd, word) };
  }

  /** A path as other shells spell it. Cmdlets take either slash on every system. */
  path(word: string): string {
    return word.replaceAll('\\', '/').replace(/^~(?=$|\/)/, () => joined(this.get('home')));
  }

  get(name: string): Item[] {
    const key = keyOf(name);
    const given = { pwd: this.cwd, home: this.env.HOME, 'env:userprofile': this.env.HOME };
    const fallback = key.startsWith('env:') ? this.env[key.slice(4).toUpperCase()] : undefined;
    return this.#variables.get(key) ?? [new Map(Object.entries(given)).get(key) ?? fallback ?? UNKNOWN];
  }

  set(name: string, value: Item[]): void {
    const key = keyOf(name);
    if (key.startsWith('env:')) this.env[name.slice(4)] = joined(value);
    if (key !== 'null') this.#variables.set(key, value);
  }

  async spawn(argv: string[], { input, cwd = this.cwd }: { input?: Item[]; cwd?: string } = {}): Promise<void> {
    const stdin = async () => (input ? `${joined(input, '\n')}\n` : '');
    await this.shell.spawn(argv, { cwd: cwd ?? UNKNOWN, env: this.env, stdin });
  }

  /** Enters a block, a function or a script, unless that would be recursion or too much work. */
  async follow(body: Token[] | string, work: () => Promise<Item[]>): Promise<Item[]> {
    this.#steps += 1 + (typeof body === 'string' ? 0 : body.length >> 4);
    if (this.#running.has(body) || (this.#steps > MAX_STEPS && this.#running.size)) {
      this.shell.markOpaque();
      return [UNKNOWN];
    }
    if (this.#depth++ > MAX_DEPTH) throw tooDeep();
    this.#running.add(body);
    const output = await work();
    this.#running.delete(body);
    this.#depth--;
    return output;
  }
}

const keyOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/^(script|global|local):/, '')
    .replace(/^psitem$/, '_');
