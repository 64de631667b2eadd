// Makes the test runners that a command starts load strut's reporters, using only environment variables.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { statOf } from '../../../shared/files.ts';
import { runtimeRoot } from '../../../shared/runtime.ts';
import { shellJoin, shellQuote } from '../../../shared/text.ts';
import { applyEnvAdditions, ENV_ADDITIONS_FILE, type EnvAdditions, REPORTS_DIR } from './report-format.ts';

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

function writeShims(dir: string, additions: ReturnType<typeof additionsFor>, path = ''): void {
  const shim = (program: string, line: string) => {
    if (!path.split(delimiter).some((folder) => statOf(join(folder, program)))) return;
    // Remove the shims from PATH first, or a version manager's shim and this one would call each other for ever.
    const lines = ['#!/usr/bin/env bash', `shims=${shellQuote(additions.PATH.item)}:`, 'PATH=${PATH//"$shims"/}'];
    const text = [...lines, line, `exec ${program} "$@"\n`].join('\n');
    writeFileSync(join(additions.PATH.item, program), text, { mode: 0o755 });
  };
  mkdirSync(additions.PATH.item);
  for (const name of Object.keys(SHIMMED_PROGRAMS) as (keyof typeof SHIMMED_PROGRAMS)[]) {
    const { item, separator } = additions[name];
    const added = shellQuote(item);
    for (const program of SHIMMED_PROGRAMS[name])
      shim(program, `[[ $${name} == *${added}* ]] || export ${name}=${added}"\${${name}:+${separator}$${name}}"`);
  }
  for (const program of WRAPPED_PROGRAMS) {
    const wrapper = shellJoin(process.execPath, join(dir, `${program}.cjs`));
    shim(program, `case " $* " in *' test '* | *' t '* | *' nextest '*) exec ${wrapper} "$@" ;; esac`);
  }
}

/** Fills the empty folder `dir` with the reporters, and returns the environment in which runners load them. */
export function injectReporters(dir: string, env: Env): Env {
  const additions = additionsFor(dir);
  cpSync(join(runtimeRoot(), 'dist', 'reporters'), dir, { recursive: true });
  mkdirSync(join(dir, REPORTS_DIR));
  writeFileSync(join(dir, ENV_ADDITIONS_FILE), JSON.stringify(additions));
  writeShims(dir, additions, env.PATH);
  const injected = { ...env, ...NO_TASK_CACHE };
  applyEnvAdditions(injected, additions);
  return injected;
}
