import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import type { LoopSettings } from '../../../src/project/policy/loop-settings.ts';
import { statOf } from '../../../src/shared/files.ts';
import { bareEnv, CLAUDE } from '../../support/environment.ts';
import type { Files, Repo } from '../../support/repo.ts';
import { scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';
import { repo } from '../../support/worlds.ts';
import { SOURCE } from './agents.ts';

export const DOCUMENTS = 'docs/cancel';

export interface Setting {
  loop?: Partial<LoopSettings>;
  checks?: Record<string, string>;
  files?: Files;
}

/** This machine's programs, less its own `claude` and `gh`. */
function ordinaryPrograms(): string {
  const bin = scratchDir();
  const dirs = (process.env.PATH ?? '').split(delimiter).filter((dir) => statOf(dir)?.isDirectory());
  const names = new Map(dirs.reverse().flatMap((dir) => readdirSync(dir).map((name) => [name, join(dir, name)])));
  for (const [name, path] of names) if (!/^(claude|gh|strut)/.test(name)) symlinkSync(path, join(bin, name));
  return bin;
}

const PROGRAMS = ordinaryPrograms();

/** A project with source documents, a remote and a scripted `gh`. */
export class Shop {
  readonly repo: Repo;
  readonly gh = new ScriptedGh(scratchDir());

  constructor(
    { loop, checks = { test: 'node --test' }, files }: Setting,
    readonly home: string,
  ) {
    const policy = stringify({ checks, loop: { retry_seconds: [0, 0], ...loop } });
    const documents = { [`${DOCUMENTS}/PRD.md`]: SOURCE, 'specs/001-cart/spec.md': null, 'TODO.md': null };
    this.repo = repo(join(scratchDir(), 'shop'), { '.strut.yml': policy, ...documents, ...files });
  }

  get env(): Record<string, string> {
    return { ...bareEnv(this.home), PATH: [this.gh.dir, join(this.home, '.local/bin'), PROGRAMS].join(delimiter) };
  }

  /** Puts the npm copy of Claude Code on the PATH. */
  withClient(): this {
    symlinkSync(CLAUDE, join(this.gh.dir, 'claude'));
    return this;
  }

  get pushed(): string[] {
    return this.repo.ask('ls-remote', '--heads', 'origin').match(/loop\/.*/g) ?? [];
  }

  read(path: string): string {
    return readFileSync(resolve(this.repo.dir, path), 'utf8');
  }
}
