// A scratch repository, and a second strut folder that shares only the installed runtime. The probes are logged there, not in the person's log.

import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type HookCall, type HookResult, runHookCommand } from '../../hook/claude-code/simulate-hook.ts';
import { stopResident } from '../../hook/resident/address.ts';
import { ensureStrutDir } from '../../project/store/state-folders.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import type { InstalledRuntime } from '../../shared/current-runtime.ts';
import { Refused } from '../../shared/errors.ts';
import { failureCause, runProcessSync } from '../../shared/processes.ts';
import { createTempFolder } from '../../shared/temp-folder.ts';
import { shellJoin, shellQuote } from '../../shared/text.ts';
import { removeRecursive, writeFileAtomic } from '../../shared/write-files.ts';
import { getInstallLayout, type InstallLayout, shellPath } from '../install/layout.ts';
import { writeInstalledScripts } from '../install/scripts.ts';
import type { InstalledHooks } from './hooks.ts';
import { isExecutableFile } from './runtime.ts';

const TIMEOUT_SECONDS = 60;
/** What git and Node need in order to start. No fleet, session or repository of the caller's comes along. */
const INHERITED_VARIABLES = ['PATH', 'TMPDIR', 'TEMP', 'SYSTEMROOT', 'LD_LIBRARY_PATH', 'DEVELOPER_DIR'];

export interface WorkingInstall {
  layout: InstallLayout;
  runtime: InstalledRuntime;
  /** The Node that hooks start. */
  node: string;
  hooks: InstalledHooks;
}

export class DoctorSandbox {
  readonly #dir = createTempFolder('doctor');
  readonly #caller: Caller;
  readonly #layout: InstallLayout;

  constructor(
    private readonly installed: WorkingInstall,
    env: Env,
  ) {
    const home = join(this.#dir, 'home');
    const kept = Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, env[name]]));
    const own = { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1', ...installed.hooks.env };
    this.#caller = { cwd: join(this.#dir, 'shop'), env: { ...kept, ...own } };
    this.#layout = getInstallLayout(this.#caller.env);
  }

  /** False where no program may run from the temporary folder. */
  setUp(policy: object): boolean {
    const { layout, runtime, node } = this.installed;
    ensureStrutDir(this.#layout.dir);
    symlinkSync(layout.runtimes, this.#layout.runtimes, 'junction');
    copyFileSync(layout.current, this.#layout.current);
    writeInstalledScripts(runtime.root, this.#layout);
    writeFileAtomic(join(this.#layout.dir, 'policy.yml'), JSON.stringify(policy));
    mkdirSync(this.#caller.cwd);
    // If the recorded Node is gone, hooks search, and this home has no version manager.
    if (node !== runtime.node) {
      mkdirSync(this.#layout.userBin, { recursive: true });
      symlinkSync(node, join(this.#layout.userBin, 'node'));
    }
    return isExecutableFile(this.#layout.hook);
  }

  close(): void {
    stopResident(this.#layout.dir);
    removeRecursive(this.#dir);
  }

  path(file: string): string {
    return join(this.#caller.cwd, file);
  }

  writeFiles(files: Record<string, string>): void {
    for (const [file, text] of Object.entries(files)) writeFileAtomic(this.path(file), text);
  }

  /** Really runs a line of shell, in which `strut` is the sandbox's. */
  runShell(line: string): void {
    const script = `strut() { ${shellJoin(shellPath(join(this.#layout.bin, 'strut')))} "$@"; }; ${line}`;
    // A proof makes its copy in TMPDIR, which has to go when the sandbox does.
    const env = { ...this.#caller.env, TMPDIR: this.#dir };
    const result = runProcessSync('sh', ['-ec', script], { ...this.#caller, env, seconds: TIMEOUT_SECONDS });
    const cause = failureCause({ ...result, stderr: result.stderr || result.stdout });
    if (result.exitCode !== 0) throw new Refused(`\`${line}\` failed there: ${cause}`);
  }

  /** Gets a verdict without making the call. It runs the installed hook command, pointed at the sandbox's strut folder. */
  callHook(call: HookCall): HookResult {
    const { layout, hooks: entries } = this.installed;
    const [real, sandboxed] = [shellQuote(layout.hookPaths.script), shellQuote(this.#layout.hookPaths.script)];
    return runHookCommand(
      entries.settings.hookCommandFor(call.event)?.replaceAll(real, () => sandboxed) ?? '',
      call,
      this.#caller,
    );
  }
}
