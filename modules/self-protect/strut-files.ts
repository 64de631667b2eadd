// The files that strut consists of, and those that configure it.

import { dirname, join, relative, resolve } from 'node:path';
import type { FileEffect, RunEffect } from '../../src/effects/effect.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import { asksForHelp, strutArguments } from '../../src/effects/strut-commands.ts';
import { isReadOnlyProgram } from '../../src/engine/read-only-programs.ts';
import { POLICY_FILE_NAMES } from '../../src/project/policy/load.ts';
import { MODULES_FOLDER, moduleFolders, moduleRealPaths } from '../../src/project/policy/module-folder.ts';
import type { Project } from '../../src/project/project.ts';
import { claudeDir, type Env, homeDir, strutDir } from '../../src/shared/caller.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import {
  isSymlink,
  isWithin,
  listDir,
  readText,
  relativePosixPath,
  resolveRealPath,
  statOf,
} from '../../src/shared/files.ts';
import { lazy } from '../../src/shared/lazy.ts';
import { INTERPRETER } from './bypass-detection.ts';

const PLUGIN_COPY = 'plugins/cache/strut';
const HOOKS_MODULE = 'skills/strut';
/** Any plugin's hooks run in the client, where they could press a button or run a command as the person. */
const PLUGIN_HOOKS = /[\\/]\.claude[\\/]skills[\\/][^\\/]+[\\/](?:hooks|\.claude-plugin)[\\/]/i;
const SETTINGS_NAMES = ['settings.json', 'settings.local.json'];
/** A scheduled task is here too, because its prompt would arrive like a person's. */
const SETTINGS =
  /[\\/](?:\.claude[\\/](?:settings(?:\.local)?|scheduled_tasks)\.json|(?:claude-code|ClaudeCode)[\\/]managed-settings\..+)$/i;
const WORKFLOW = /^workflows\/[^./][^/]*\.ya?ml$/i;
/** What a person keeps in strut's folder. */
const GLOBAL_CONFIG = /^(?:policy\.ya?ml$|workflows\/|modules\/)/;
/** A string in code that is a path to the folder, whole or joined from parts. */
const FOLDER_IN_CODE = /['"][^'"\s]{0,200}\.claude(?:[\\/]+|['"]\s*[,/+]\s*['"]\/?)strut(?![\w.-])/;
const TAKES_CODE = /^(?:sqlite3|[gm]?awk|vim?|nvim|ex|ed)$/;
const CHANGES_ACCESS = ['chmod', 'chown', 'chattr', 'setfacl'];

/** An effect on a link names the link, and one through it names its target. */
function locationsOf(dir: string, names: string[]): string[] {
  const real = resolveRealPath(dir);
  return names
    .map((name) => join(real, name))
    .flatMap((path) => (isSymlink(path) ? [path, resolveRealPath(path)] : path));
}

const touched = (effect: FileEffect) => (effect.kind === 'move' ? [effect.from, effect.path] : [effect.path]);

const removed = (effect: FileEffect) =>
  ({ write: undefined, delete: effect.path, move: touched(effect)[0] })[effect.kind];

/** `strut module new` writes where an edit would be put to the person. */
export function isModuleNewCommand({ argv }: RunEffect): boolean {
  const args = strutArguments(argv) ?? [];
  const [command, verb = ''] = args.filter((arg) => !arg.startsWith('-'));
  return command === 'module' && (verb === 'new' || !isKnown(verb)) && !asksForHelp(args);
}

export class StrutFiles {
  readonly dir: string;
  readonly #env: Env;
  readonly #installed: string[];

  constructor(private readonly project: Project) {
    this.#env = project.caller.env;
    this.dir = resolveRealPath(strutDir(this.#env));
    const launchers = locationsOf(join(homeDir(this.#env), '.local', 'bin'), ['strut', 'strut-workflow']);
    this.#installed = [...locationsOf(claudeDir(this.#env), ['strut', PLUGIN_COPY, HOOKS_MODULE]), ...launchers];
  }

  #holds(path: string): boolean {
    return this.#installed.some((it) => isWithin(it, path));
  }

  #isAbove(path: string): boolean {
    return [...this.#installed, claudeDir(this.#env)].some((it) => isWithin(path, it));
  }

  #isGlobalConfig(path: string): boolean {
    return GLOBAL_CONFIG.test(relativePosixPath(this.dir, path));
  }

  /** The part of strut itself that an effect would change. */
  installedFileChangedBy(effect: FileEffect): string | undefined {
    const gone = removed(effect);
    if (gone && this.#isAbove(gone)) return gone;
    return touched(effect).find((path) => this.#holds(path) && !this.#isGlobalConfig(path));
  }

  /** Whether a program that may do more than read is pointed at strut's folder or launchers. */
  areTargetedBy(run: RunEffect): boolean {
    const { name, argv, path, input = '', opaque, wraps } = run;
    if (wraps || isReadOnlyProgram(run) || strutArguments(argv)) return false;
    if (this.#holds(path)) return true;
    if (INTERPRETER.test(name) || TAKES_CODE.test(name)) {
      const quoted = (text: string) => ["'", '"'].some((quote) => text.includes(quote + this.dir));
      if ([...argv, input].some((text) => FOLDER_IN_CODE.test(text) || quoted(text))) return true;
    }
    if (argv.some((word) => !isKnown(word) && /^\S*\.claude\/strut(?:\/|$)/.test(word))) return true;
    // A bare program name is found on PATH, not in the folder.
    const paths = argv.slice(/[\\/]/.test(argv[0] ?? '') ? 0 : 1).flatMap((word) => this.#pathsIn(word, path));
    const locksOut = (named: string) => CHANGES_ACCESS.includes(name) && named === dirname(this.dir);
    return paths.some((named) => locksOut(named) || (this.#holds(named) && (opaque || !this.#isGlobalConfig(named))));
  }

  /** A word as a path, and the value of `--opt=path`, `-opath` or `file:path`. */
  #pathsIn(word: string, cwd: string): string[] {
    if (!isKnown(word) || word.length > 4096) return [];
    const value = /^(?:[\w-]+=|-\w(?=[~/.])|file:(?:\/\/)?)(\S+)$/.exec(word)?.[1];
    const spellings = value ? [word, value.replace(/^~(?=\/)/, () => homeDir(this.#env))] : [word];
    return spellings.map((spelling) => resolveRealPath(resolve(cwd, spelling)));
  }

  /** The policy, workflow, module or settings file that an effect would change. */
  async configFileChangedBy(effect: FileEffect): Promise<string | undefined> {
    const { root } = this.project;
    for (const path of this.#filesReachedBy(effect)) {
      const name = relativePosixPath(root, path);
      const isConfig =
        SETTINGS.test(path) ||
        PLUGIN_HOOKS.test(path) ||
        `${name}/`.startsWith(`${MODULES_FOLDER}/`) ||
        this.#modulePlaces().some((place) => isWithin(place, path)) ||
        this.#isGlobalConfig(path) ||
        this.#configFiles().includes(path) ||
        (WORKFLOW.test(name) && (await isStrutWorkflow(path, effect)));
      if (isConfig) return isWithin(root, path) && this.project.checkout ? name : path;
    }
    return undefined;
  }

  readonly #modulePlaces = lazy(() => {
    const { root, loadedPolicy } = this.project;
    return loadedPolicy.modulesHome ? moduleFolders(root, this.dir).flatMap(moduleRealPaths) : [];
  });

  /** Where these really are, for they are often links into a repository of dotfiles. */
  readonly #configFiles = lazy((): string[] => {
    const { root } = this.project;
    const homes = [...new Set([root, this.#env[CLIENT_ENV.projectDir] ?? root])];
    const folders = [claudeDir(this.#env), ...homes.map((dir) => join(dir, '.claude'))];
    return [
      ...homes.flatMap((dir) => locationsOf(dir, POLICY_FILE_NAMES)),
      ...folders.flatMap((dir) => locationsOf(dir, SETTINGS_NAMES)),
      ...locationsOf(this.dir, ['policy.yml']),
    ];
  });

  /** Its own paths, and what lies just inside a folder that it removes or moves. Removing a whole project is no change of its configuration. */
  #filesReachedBy(effect: FileEffect): string[] {
    const gone = removed(effect);
    if (!gone || isWithin(gone, this.project.root) || !statOf(gone)?.isDirectory()) return touched(effect);
    const inside = [gone, join(gone, 'modules')].flatMap((dir) =>
      listDir(dir).map(({ name }) => relative(gone, join(dir, name))),
    );
    return touched(effect).flatMap((dir) => inside.map((name) => join(dir, name)));
  }
}

/** Other tools keep YAML in `workflows/` too. */
async function isStrutWorkflow(path: string, effect: FileEffect): Promise<boolean> {
  const { isOtherToolsYaml } = await import('../../src/workflow/definition/catalog.ts');
  const coming = effect.kind === 'move' ? readText(effect.from) : effect.kind === 'write' ? effect.content : undefined;
  const texts = [readText(path), coming].filter((text) => text !== undefined);
  return texts.length ? !texts.every(isOtherToolsYaml) : true;
}
