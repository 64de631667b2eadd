import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** Contents by path. A null means that the file is absent. */
export type Files = Record<string, string | null>;

/** Builds a folder's state step by step, with real git. */
export class Repo {
  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
  }

  /** Runs git and gives what it printed. */
  ask(...args: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
    // Otherwise each commit starts a second git, to find that there is nothing to tidy.
    const settings = ['-c', 'maintenance.auto=false'];
    return execFileSync('git', [...settings, ...args], { cwd: this.dir, env, stdio: 'pipe', encoding: 'utf8' }).trim();
  }

  git(...args: string[]): this {
    this.ask(...args);
    return this;
  }

  init(): this {
    this.git('init', '-qb', 'main');
    appendFileSync(join(this.dir, '.git', 'config'), '[user]\nname = Test\nemail = test@example.com\n');
    return this;
  }

  put(files: Files): this {
    for (const [name, text] of Object.entries(files)) {
      const path = resolve(this.dir, name);
      if (text === null) {
        rmSync(path, { force: true, recursive: true });
      } else {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text);
      }
    }
    return this;
  }

  link(path: string, target: string): this {
    symlinkSync(target, join(this.dir, path));
    return this;
  }

  commit(files: Files = {}): this {
    return this.put(files).git('add', '-A').git('commit', '-qm', 'Work');
  }

  branch(name: string): this {
    return this.git('switch', '-qc', name);
  }

  push(): this {
    return this.git('push', '-qu', 'origin', 'HEAD');
  }
}
