// An install that belongs to a user who is not root, since no file is read-only to root.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { findRunningResident, stopResident } from '../../../../src/hook/resident/address.ts';
import { auditLogPath } from '../../../../src/project/store/log-files.ts';
import { strutDir } from '../../../../src/shared/caller.ts';
import { readAnswer } from '../../../support/hook-answer.ts';
import { exec, installInto } from '../../../support/programs.ts';
import { put, scratchDir } from '../../../support/scratch.ts';
import { worlds } from '../../../support/worlds.ts';

const NOBODY = 65534;
const uid = process.getuid?.() === 0 ? NOBODY : undefined;

export const PATIENT = { timeout: 30_000, interval: 20 };
export const MODES = ['cold', 'warm'] as const;

/** An install holds its own path. Every machine is built here in turn, so that all can start from a copy of one install. */
const ROOT = join(realpathSync(tmpdir()), `strut-test-${randomUUID()}`);
let savedHome: string | undefined;

const copyContents = (from: string, to: string) => execFileSync('cp', ['-a', `${from}/.`, to]);

async function installOnce(home: string): Promise<void> {
  if (savedHome) return void copyContents(savedHome, home);
  await installInto(home);
  savedHome = scratchDir();
  copyContents(home, savedHome);
}

export class Machine {
  readonly home = join(ROOT, 'home');
  readonly dir = strutDir({ HOME: this.home });
  readonly shop = join(ROOT, 'shop');
  #isMounted = false;

  constructor(readonly mode: (typeof MODES)[number]) {
    mkdirSync(ROOT, { mode: 0o700 });
    mkdirSync(this.home);
    onTestFinished(() => {
      stopResident(this.dir);
      if (this.#isMounted) execFileSync('umount', ['-l', this.home]);
      execFileSync('chmod', ['-R', 'u+rwX', ROOT]);
      rmSync(ROOT, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  /** Gives HOME a small disk of its own. False where that is not permitted. */
  mountDisk(): boolean {
    this.#isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', this.home]).status === 0;
    return this.#isMounted;
  }

  /** On a branch where a write of source passes. */
  async start(): Promise<this> {
    worlds.ready(this.shop);
    await installOnce(this.home);
    put(this.dir, { 'policy.yml': `checks: { test: "true" }\nresident: { enabled: ${this.mode === 'warm'} }\n` });
    if (uid) execFileSync('chown', ['-hR', `${uid}:${uid}`, ROOT]);
    await this.restart();
    await this.write('src/first.js');
    await this.logged('src/first.js');
    return this;
  }

  /** A resident keeps the database open, and so may not meet a fault in its file until it starts again. */
  async restart(): Promise<void> {
    stopResident(this.dir);
    await this.call('Read', { file_path: 'README.md' });
    if (this.mode === 'warm') await expect.poll(() => findRunningResident(this.dir), PATIENT).toBeDefined();
  }

  shell(script: string, input = '', env = {}) {
    return exec('sh', ['-c', script], { home: this.home, cwd: this.shop, input, env, uid });
  }

  strut(line: string) {
    return this.shell(`~/.claude/strut/bin/strut ${line}`);
  }

  /** `before` is shell text that goes ahead of the hook. */
  async fire(event: string, fields: object = {}, { session = 'one', before = '' } = {}) {
    const payload = JSON.stringify({ hook_event_name: event, session_id: session, cwd: this.shop, ...fields });
    const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_CODE_SESSION_ID: session };
    return readAnswer(await this.shell(`${before} ~/.claude/strut/hook ${event}`, payload, env));
  }

  call(tool_name: string, tool_input: object, how = {}) {
    return this.fire('PreToolUse', { tool_name, tool_input, tool_use_id: randomUUID() }, how);
  }

  write(path: string, how = {}) {
    return this.call('Write', { file_path: join(this.shop, path), content: 'a;\n' }, how);
  }

  get log(): string {
    return readFileSync(auditLogPath(this.dir), 'utf8');
  }

  /** A warm call's entry follows its reply. */
  async logged(text: string): Promise<void> {
    await expect.poll(() => this.log, PATIENT).toContain(text);
  }
}
