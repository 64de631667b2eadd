import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { bareEnv, ROOT } from './environment.ts';
import { fireInstalled } from './installed-hooks.ts';
import { installInto } from './programs.ts';
import { bundle, exec, type Launch, put, scratchDir } from './scratch.ts';
import { worlds } from './worlds.ts';

/** A HOME with an awkward name, and a person to install strut in it. */
export class Home {
  readonly dir = join(scratchDir(), "Zoë O'Neil $HOME");
  readonly settings = join(this.dir, '.claude', 'settings.json');
  readonly strutDir = join(this.dir, '.claude', 'strut');

  constructor(files: Record<string, string> = {}) {
    mkdirSync(this.dir);
    put(this.dir, files);
  }

  read(path: string): string {
    return readFileSync(join(this.dir, path), 'utf8');
  }

  strut(args: string[], env?: Launch['env'], program = bundle('strut')) {
    return exec(process.execPath, [program, ...args], { home: this.dir, env });
  }

  /** A quicker install, for a test that is not about installing: see `installInto`. */
  async installShared(): Promise<this> {
    await installInto(this.dir);
    return this;
  }

  /** Runs `strut install`. */
  async install(env?: Launch['env'], program?: string): Promise<this> {
    const { code, stderr } = await this.strut(['install'], env, program);
    if (code !== 0) throw new Error(stderr);
    return this;
  }

  fire(event: string, fields: object = {}, env?: Record<string, string>) {
    return fireInstalled(this.dir, { hook_event_name: event, session_id: 'tab', cwd: this.dir, ...fields }, env);
  }

  /** The installed hook's answer to a write that a working strut refuses. */
  writeOnMain(env?: Record<string, string>) {
    const cwd = worlds.main(join(scratchDir(), 'shop')).dir;
    const input = { file_path: join(cwd, 'src/new.js'), content: 'export const x = 1;\n' };
    return this.fire('PreToolUse', { cwd, tool_name: 'Write', tool_input: input }, env);
  }
}

/** Parts of this checkout in a folder of their own, which borrows its dependencies. */
export function checkoutOf(...parts: string[]): string {
  const dir = join(scratchDir(), 'the clone');
  for (const part of parts) cpSync(join(ROOT, part), join(dir, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(dir, 'node_modules'));
  return dir;
}

/** A PATH with only these of the system's programs on it. One that the system lacks is left out. */
export async function pathWith(...programs: string[]): Promise<string> {
  const dir = scratchDir();
  const folders = bareEnv(dir).PATH?.split(delimiter) ?? [];
  for (const name of programs) {
    const found = folders.map((folder) => join(folder, name)).find(existsSync);
    if (found) symlinkSync(found, join(dir, name));
  }
  return dir;
}
