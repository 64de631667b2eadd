// Makes the test runners that a command starts load strut's reporters, using only environment variables.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { statOf } from '../../../shared/files.ts';
import { runtimeRoot } from '../../../shared/runtime.ts';
import { shellJoin, shellQuote } from '../../../shared/text.ts';
import { CHECKERS, CHECKING_SUBCOMMANDS, INSIDE_TEST, LAUNCHERS } from './checker-names.ts';
import {
  applyEnvAdditions,
  ENV_ADDITIONS_FILE,
  type EnvAdditions,
  FOCUS_FILE,
  type Focus,
  REPORTS_DIR,
} from './report-format.ts';

/** Turbo and Nx would otherwise replay a cached task without starting its runner. */
const NO_TASK_CACHE = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' };

/** Scripts often replace these variables, as in `PYTHONPATH=src pytest`. Each program's shim restores strut's part. */
const SHIMMED_PROGRAMS = {
  NODE_OPTIONS: ['node'],
  PYTHONPATH: ['python', 'python3', 'pytest', 'coverage', 'uv', 'poetry', 'pdm', 'pipenv'],
  SPEC_OPTS: ['rspec', 'bundle', 'rake'],
};

/** These have no plugin API, so their shim passes `PROGRAM test` to a wrapper that reads the output. */
const WRAPPED_PROGRAMS = ['go', 'cargo'];

const additionsFor = (dir: string) =>
  ({
    PATH: { item: join(dir, 'bin'), separator: delimiter },
    NODE_OPTIONS: { item: `--require ${JSON.stringify(join(dir, 'preload.cjs'))}`, separator: ' ' },
    PYTHONPATH: { item: join(dir, 'python'), separator: delimiter },
    SPEC_OPTS: { item: shellJoin('--require', join(dir, 'rspec.rb')), separator: ' ' },
  }) satisfies EnvAdditions;

type Additions = ReturnType<typeof additionsFor>;

/** The lines that end a shim in a focused run, if the command started its program only to check code. */
function* checkerLines(dir: string): Generator<[program: string, line: string]> {
  const ask = shellJoin(process.execPath, join(dir, 'checker.cjs'));
  const skip = (program: string) => `NODE_OPTIONS= ${ask} "$(command -v ${program})" "$@" && exit 0`;
  for (const program of CHECKERS) yield [program, skip(program)];
  yield ['bats', `export ${INSIDE_TEST}=1`];
  for (const program of SHIMMED_PROGRAMS.PYTHONPATH)
    yield [program, `case " $* " in *' unittest '* | *'manage.py test '*) export ${INSIDE_TEST}=1 ;; esac`];
  // Asking takes a Node process, so first look for a word that could make it worthwhile.
  const words = [...CHECKERS, ...Object.values(CHECKING_SUBCOMMANDS).flat()].join('|');
  for (const program of new Set([...LAUNCHERS, ...Object.keys(CHECKING_SUBCOMMANDS)]))
    yield [program, `[[ " $* " =~ [\\ /](${words})[\\ @=] ]] && ${skip(program)}`];
}

/** The lines that a program's shim runs before it starts the program. */
function* shimLines(dir: string, additions: Additions): Generator<[program: string, line: string]> {
  for (const name of Object.keys(SHIMMED_PROGRAMS) as (keyof typeof SHIMMED_PROGRAMS)[]) {
    const { item, separator } = additions[name];
    const added = shellQuote(item);
    for (const program of SHIMMED_PROGRAMS[name])
      yield [program, `[[ $${name} == *${added}* ]] || export ${name}=${added}"\${${name}:+${separator}$${name}}"`];
  }
  for (const program of WRAPPED_PROGRAMS) {
    const wrapper = shellJoin(process.execPath, join(dir, `${program}.cjs`));
    yield [program, `case " $* " in *' test '* | *' t '* | *' nextest '*) exec ${wrapper} "$@" ;; esac`];
  }
}

function writeShims(shimsDir: string, lines: [program: string, line: string][], path = ''): void {
  mkdirSync(shimsDir);
  // Remove the shims from PATH first, or a version manager's shim and this one would call each other for ever.
  const start = ['#!/usr/bin/env bash', `shims=${shellQuote(shimsDir)}:`, 'PATH=${PATH//"$shims"/}'];
  for (const program of new Set(lines.map(([name]) => name))) {
    if (!path.split(delimiter).some((folder) => statOf(join(folder, program)))) continue;
    const own = lines.flatMap(([name, line]) => (name === program ? line : []));
    writeFileSync(join(shimsDir, program), [...start, ...own, `exec ${program} "$@"\n`].join('\n'), { mode: 0o755 });
  }
}

/** Fills the empty folder `dir` with the reporters, and returns the environment in which runners load them. */
export function injectReporters(dir: string, env: Env, focus?: Focus): Env {
  const additions = additionsFor(dir);
  cpSync(join(runtimeRoot(), 'dist', 'reporters'), dir, { recursive: true });
  mkdirSync(join(dir, REPORTS_DIR));
  writeFileSync(join(dir, ENV_ADDITIONS_FILE), JSON.stringify(additions));
  writeFileSync(join(dir, FOCUS_FILE), JSON.stringify(focus ?? null));
  writeShims(additions.PATH.item, [...(focus ? checkerLines(dir) : []), ...shimLines(dir, additions)], env.PATH);
  const injected = { ...env, ...NO_TASK_CACHE };
  applyEnvAdditions(injected, additions);
  return injected;
}
