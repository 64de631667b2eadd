import { getOwnProperty } from '../../shared/own-property.ts';
import { routeOutput } from '../data-flow.ts';
import { MAX_DEPTH, MAX_SHELL_STEPS, nestingLimitError } from '../limits.ts';
import { resolveWordPath } from '../paths.ts';
import { type ProgramCall, UNKNOWN } from '../program-call.ts';
import type { PowerShellToken } from './tokenize.ts';

/** An object in a pipeline: a string, a script block or a hash table. A file is represented by its full path. */
export type PipelineItem = string | { block: PowerShellToken[] } | Map<string, PipelineItem[]>;

export const itemText = (item: PipelineItem | undefined): string => (typeof item === 'string' ? item : UNKNOWN);

export const joinItems = (items: PipelineItem[], by = ' '): string => items.map(itemText).join(by);

export const scriptBlockOf = (item: PipelineItem | undefined): PowerShellToken[] | undefined =>
  typeof item === 'object' && 'block' in item ? item.block : undefined;

/** The state of one PowerShell process, as far as it can be known. */
export class PowerShellSession {
  /** Undefined after a change to a folder that cannot be known. */
  cwd: string | undefined;
  readonly locationStack: (string | undefined)[] = [];
  readonly functions = new Map<string, PowerShellToken[]>();
  readonly env: Record<string, string | undefined>;
  readonly #variables = new Map<string, PipelineItem[]>([
    ['null', []],
    ['true', ['True']],
    ['false', ['False']],
  ]);
  readonly #running = new Set<unknown>();
  #depth = 0;
  #steps = 0;

  constructor(readonly hostCall: ProgramCall) {
    this.cwd = hostCall.locate('.');
    this.env = { ...hostCall.env };
  }

  /** `hostCall`, with relative paths resolved against this session's working folder. */
  get call(): ProgramCall {
    return { ...this.hostCall, locate: (word) => resolveWordPath(this.cwd, word) };
  }

  /** Expands `~` and turns backslashes into slashes: cmdlets accept both on every system. */
  normalizePath(word: string): string {
    return word.replaceAll('\\', '/').replace(/^~(?=$|\/)/, () => joinItems(this.get('home')));
  }

  get(name: string): PipelineItem[] {
    const key = variableKey(name);
    const automatic = { pwd: this.cwd, home: this.env.HOME, 'env:userprofile': this.env.HOME };
    const fallback = key.startsWith('env:') ? this.env[key.slice(4).toUpperCase()] : undefined;
    return this.#variables.get(key) ?? [getOwnProperty(automatic, key) ?? fallback ?? UNKNOWN];
  }

  set(name: string, value: PipelineItem[]): void {
    const key = variableKey(name);
    if (key.startsWith('env:')) this.env[name.slice(4)] = joinItems(value);
    if (key !== 'null') this.#variables.set(key, value);
  }

  async spawn(argv: string[], { input, cwd = this.cwd }: { input?: PipelineItem[]; cwd?: string } = {}): Promise<void> {
    const stdin = async () => (input ? `${joinItems(input, '\n')}\n` : '');
    await this.hostCall.spawn(argv, { cwd: cwd ?? UNKNOWN, env: this.env, stdin });
  }

  /** Runs statements whose output becomes a value, and so is not shown. */
  async capture(work: () => Promise<PipelineItem[]>): Promise<PipelineItem[]> {
    const { earlierEffects } = this.hostCall;
    const start = earlierEffects.length;
    const output = await work();
    routeOutput(earlierEffects.slice(start), []);
    return output;
  }

  /** Runs a block, function or script. Recursion, or nesting after the step budget is spent, makes the run opaque. */
  async runUnlessRecursive(body: PowerShellToken[] | string, work: () => Promise<PipelineItem[]>) {
    this.#steps += 1 + (typeof body === 'string' ? 0 : body.length >> 4);
    if (this.#running.has(body) || (this.#steps > MAX_SHELL_STEPS && this.#running.size)) {
      this.hostCall.markOpaque();
      return [UNKNOWN];
    }
    if (this.#depth++ > MAX_DEPTH) throw nestingLimitError();
    this.#running.add(body);
    const output = await work();
    this.#running.delete(body);
    this.#depth--;
    return output;
  }
}

function variableKey(name: string): string {
  const key = name.toLowerCase().replace(/^(script|global|local):/, '');
  return key === 'psitem' ? '_' : key;
}
