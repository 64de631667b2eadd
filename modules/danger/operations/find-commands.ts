// The commands that a call would start, including those that its effects leave out: behind a launcher such as
// `python manage.py`, in a container, on another machine, or in a script of package.json.

import { join, resolve } from 'node:path';
import { CommandAnalysis } from '../../../src/effects/command-analysis.ts';
import type { Effect, RunEffect } from '../../../src/effects/effect.ts';
import { parseProgramArgs } from '../../../src/effects/parse-args.ts';
import { type CallEnvironment, UNKNOWN } from '../../../src/effects/program-call.ts';
import { programFor } from '../../../src/effects/programs/index.ts';
import { sshCommand } from '../../../src/effects/programs/ssh-command.ts';
import { commandPositions, runsElsewhere } from '../../../src/effects/programs/unknown-wrappers.ts';
import { processOf } from '../../../src/effects/run-process.ts';
import { runBash } from '../../../src/effects/shell/bash.ts';
import { ignoreError } from '../../../src/shared/errors.ts';
import { ancestors, readText } from '../../../src/shared/files.ts';
import { getOwnProperty } from '../../../src/shared/own-property.ts';
import { shellJoin } from '../../../src/shared/text.ts';
import type { Command } from './command.ts';
import { DISK, DISK_WRITE } from './disks-and-history.ts';

const MAX_NESTING = 4;
const MAX_SCRIPTS = 50;
const SHELL = /^(ba|da|z|a|k)?sh$/;
/** A launcher may take a whole command line as the one word after these. */
const BEFORE_SCRIPT = /^(-c|-C|--command|--run|--exec|--|run|exec|ssh)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const FOLDER_OPTIONS = '--prefix -C --dir --cwd';
/** What a test script sets up and tears down is its own. */
const TEST_SCRIPT = /(^|[:_-])(tests?|e2e)($|[:_-])/;
/** Writes to devices have no effects, so a disk is given an ordinary path to see whether it is written. */
const DISK_STAND_IN = '/block-devices/';
const DISK_FOLDER = new RegExp(`(?=${DISK})/dev/`, 'g');

type Surroundings = Omit<Command, 'name' | 'args'>;

/** `npx` takes a package's name, which may differ from its program's. */
const PACKAGE_PROGRAMS: Record<string, string> = {
  'firebase-tools': 'firebase',
  'cdktf-cli': 'cdktf',
  'netlify-cli': 'netlify',
  awscli: 'aws',
  'azure-cli': 'az',
  '@railway/cli': 'railway',
  '@mikro-orm/cli': 'mikro-orm',
  '@aws-amplify/cli': 'amplify',
};

function programName(word: string): string {
  const name = word.replace(/(?<=.)@[^/]*$|\.(exe|cmd|bat|[cm]?js)$/, '').toLowerCase();
  return getOwnProperty(PACKAGE_PROGRAMS, name) ?? name.replace(/^.*[\\/]/, '');
}

/** The script of the nearest package.json that a package manager would run, with its arguments. */
function packageScript(manager: string, args: string[], cwd: string): { text: string; cwd: string } | undefined {
  const options = parseProgramArgs(args, { withValue: FOLDER_OPTIONS });
  const saysRun = /^run(-script)?$/.test(options.operands[0] ?? '');
  const name = options.operands[saysRun ? 1 : 0];
  if (!name || TEST_SCRIPT.test(name) || (manager === 'npm' && !saysRun)) return undefined;
  const given = args.slice(args.indexOf(name) + 1).filter((arg) => arg !== '--');
  for (const folder of ancestors(resolve(cwd, options.value(FOLDER_OPTIONS) ?? '.'))) {
    const manifest = ignoreError(() => readText(join(folder, 'package.json')));
    if (manifest === undefined) continue;
    const text = ignoreError(() => getOwnProperty(JSON.parse(manifest).scripts, name));
    return typeof text === 'string' ? { text: `${text} ${shellJoin(...given)}`, cwd: folder } : undefined;
  }
  return undefined;
}

export class CommandFinder {
  #scripts = 0;

  constructor(
    readonly environment: CallEnvironment,
    /** Whether the tables have a pattern for a program. */
    readonly isListed: (name: string) => boolean,
  ) {}

  async *inEffects(effects: readonly Effect[], { isRemote = false, depth = 0 } = {}): AsyncGenerator<Command> {
    let previous: string[] | undefined;
    for (const run of effects) {
      if (run.kind !== 'run') continue;
      for await (const command of this.#inRun(run, isRemote, depth)) yield { previous, ...command };
      if (!run.wraps) previous = run.argv;
    }
  }

  /** A command named `DISK_WRITE`, if the script writes to a disk. */
  async *diskWrites(script: string, where: Surroundings): AsyncGenerator<Command> {
    const renamed = script.replace(DISK_FOLDER, DISK_STAND_IN);
    const effects = renamed === script ? [] : await this.#effectsOf(renamed, where);
    if (effects.some(({ kind, path }) => kind === 'write' && path.startsWith(DISK_STAND_IN)))
      yield { ...where, name: DISK_WRITE, args: [] };
  }

  async *#inRun(run: RunEffect, isRemote: boolean, depth: number): AsyncGenerator<Command> {
    const { argv } = run;
    const { env = {}, stdin } = processOf(run) ?? {};
    const input = async () => (stdin ? ((await stdin()) ?? UNKNOWN) : '');
    const here = { env, input, cwd: isRemote ? undefined : run.path };
    const positions = run.opaque && !run.wraps ? commandPositions(run.name, argv) : [];
    for (const at of [0, ...positions]) {
      const [before, word = '', args] = [argv.slice(0, at), argv[at], argv.slice(at + 1)];
      const name = programName(word);
      const assigned = before.flatMap((it) => (/^\w+=/.test(it) ? [it.split(/=(.*)/s, 2)] : []));
      const cwd = before.some((it) => runsElsewhere(programName(it))) ? undefined : here.cwd;
      const where = { input, cwd, env: { ...env, ...Object.fromEntries(assigned) } };
      if (name === 'ssh' && !before.some(runsElsewhere))
        return yield* this.#inScript(sshCommand(args) || 'sh', { input, env: {} }, depth);
      if (at && (SHELL.test(name) || name === 'dd'))
        return yield* this.#inScript(shellJoin(word, ...args), where, depth);
      const inline = /^--command=(.*)/s.exec(args[0] ?? '')?.[1];
      const script = inline ?? (/\s/.test(word) && BEFORE_SCRIPT.test(before.at(-1) ?? '') ? word : undefined);
      if (script) yield* this.#inScript(script, where, depth);
      if (!this.isListed(name)) continue;
      yield { ...where, name, args };
      const named = cwd && PACKAGE_MANAGER.test(name) && packageScript(name, args, cwd);
      if (named) yield* this.#inScript(named.text, { ...where, cwd: named.cwd }, depth);
    }
  }

  async *#inScript(script: string, where: Surroundings, depth: number): AsyncGenerator<Command> {
    if (depth >= MAX_NESTING || ++this.#scripts > MAX_SCRIPTS) return;
    yield* this.inEffects(await this.#effectsOf(script, where), { isRemote: !where.cwd, depth: depth + 1 });
    yield* this.diskWrites(script, where);
  }

  /** No gate sees these effects, so the files of another machine are never taken for local ones. */
  async #effectsOf(script: string, { cwd, env, input }: Surroundings): Promise<Effect[]> {
    const analysis = new CommandAnalysis(this.environment, runBash, programFor);
    await runBash(analysis, script, { cwd, env, stdin: { text: input, reads: [] }, stdout: [] });
    return analysis.effects;
  }
}
