// A scratch repository, and a second strut folder that shares only the installed runtime. Trials are recorded there.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller, Env } from '../base/caller.ts';
import type { Current } from '../base/current-runtime.ts';
import { removeAll, replaceFile } from '../base/disk.ts';
import { Refused } from '../base/errors.ts';
import { temporaryFolder } from '../base/temporary.ts';
import { commandLine, shellWord } from '../base/text.ts';
import { fireHook, type Heard, type HookCall } from '../client/hook-call.ts';
import { type Layout, layoutOf, shellPath } from '../install/layout.ts';
import { writeOwnScripts } from '../install/scripts.ts';
import { stopResident } from '../resident/address.ts';
import { ensureStrutDir } from '../store/folder.ts';
import type { Entries } from './hooks.ts';
import { canRun } from './own-files.ts';

const STEP_MS = 60_000;
/** What git and Node need in order to start. No fleet, session or repository of the caller's comes along. */
const KEPT = ['PATH', 'TMPDIR', 'TEMP', 'SYSTEMROOT', 'LD_LIBRARY_PATH', 'DEVELOPER_DIR'];

export interface Installed {
  layout: Layout;
  runtime: Current;
  /** The Node that hooks start. */
  node: string;
  entries: Entries;
}

export class Stage {
  readonly #dir = temporaryFolder('doctor');
  readonly #caller: Caller;
  readonly #layout: Layout;

  constructor(
    private readonly installed: Installed,
    env: Env,
  ) {
    const home = join(this.#dir, 'home');
    const kept = Object.fromEntries(KEPT.map((name) => [name, env[name]]));
    const own = { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1', ...installed.entries.env };
    this.#caller = { cwd: join(this.#dir, 'shop'), env: { ...kept, ...own } };
    this.#layout = layoutOf(this.#caller.env);
  }

  /** False where no program may run from the temporary folder. */
  open(policy: object): boolean {
    const { layout, runtime, node } = this.installed;
    ensureStrutDir(this.#layout.dir);
    symlinkSync(layout.runtimes, this.#layout.runtimes, 'junction');
    copyFileSync(layout.current, this.#layout.current);
    writeOwnScripts(runtime.root, this.#layout);
    replaceFile(join(this.#layout.dir, 'policy.yml'), JSON.stringify(policy));
    mkdirSync(this.#caller.cwd);
    // If the recorded Node is gone, hooks search, and this home has no version manager.
    if (node !== runtime.node) {
      mkdirSync(this.#layout.userBin, { recursive: true });
      symlinkSync(node, join(this.#layout.userBin, 'node'));
    }
    return canRun(this.#layout.hook);
  }

  close(): void {
    stopResident(this.#layout.dir);
    removeAll(this.#dir);
  }

  path(file: string): string {
    return join(this.#caller.cwd, file);
  }

  put(files: Record<string, string>): void {
    for (const [file, text] of Object.entries(files)) replaceFile(this.path(file), text);
  }

  /** Really runs a line of shell, in which `strut` is this stage's. */
  run(line: string): void {
    const script = `strut() { ${commandLine(shellPath(join(this.#layout.bin, 'strut')))} "$@"; }; ${line}`;
    const { status, stdout, stderr, error } = spawnSync('sh', ['-ec', script], {
      ...this.#caller,
      timeout: STEP_MS,
      encoding: 'utf8',
    });
    if (status !== 0) throw new Refused(`\`${line}\` failed there: ${error?.message ?? (stderr || stdout).trim()}`);
  }

  /** Only judges the call. The installed command is run as it stands, but for the folder that it names. */
  fire(call: HookCall): Heard {
    const { layout, entries } = this.installed;
    const [real, staged] = [shellWord(layout.hookPaths.script), shellWord(this.#layout.hookPaths.script)];
    return fireHook(entries.settings.commandOn(call.event)?.replaceAll(real, () => staged) ?? '', call, this.#caller);
  }
}
