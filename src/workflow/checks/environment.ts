import { delimiter, join } from 'node:path';
import type { Env } from '../../shared/caller.ts';
import { statOf } from '../../shared/files.ts';
import { selfAndParents } from './folder-index.ts';
import { DEPENDENCY_BIN_DIRS } from './stacks/index.ts';

/** Through these a caller could skip tests, load other code or swap the program that runs. */
const STEERING = [
  /^(BASH_ENV|BASH_FUNC_.*|BASHOPTS|SHELLOPTS|ENV|CDPATH|LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|(GNU)?MAKEFLAGS|MFLAGS|MAKEFILES)$/,
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/,
  /^(NODE_(OPTIONS|PATH|TEST_.*)|(npm|pnpm|yarn)_.*|BUN_(OPTIONS|CONFIG_.*)|(VITEST|JEST|MOCHA|PW_?TEST|TAP)(_.*)?|UPDATE_SNAPSHOTS?)$/i,
  /^(PYTEST_.*|PYTHON(OPTIMIZE|PATH|STARTUP|INSPECT|HOME|USERBASE|WARNINGS)|TOX_?(ENV|SKIP_ENV|OVERRIDE)|UV_ENV_FILE)$/,
  /^(GOFLAGS|GOENV|GOCACHEPROG)$/,
  /^(CARGO_(TARGET_.*_(RUNNER|LINKER|RUSTFLAGS)|ALIAS_.*|BUILD_RUST.*|ENCODED_.*|PROFILE_.*)|RUST(C|DOC|FMT|FLAGS|DOCFLAGS|C_.*WRAPPER)|CLIPPY_.*|INSTA_.*)$/,
  /^(MAVEN_(ARGS|OPTS|CONFIG|DEBUG_OPTS)|GRADLE_OPTS|ORG_GRADLE_PROJECT_.*|_?JAVA_(TOOL_)?OPT(ION)?S|JDK_JAVA_OPTIONS)$/,
  /^(DOTNET_STARTUP_HOOKS|VSTEST.*|IsTestProject|Custom(Before|After)Microsoft.*)$/i,
  /^(RUBYOPT|RUBYLIB|RAKEOPT|RUBOCOP_OPTS|BUNDLE_GEMFILE|SPEC(_OPTS)?|TEST(_?OPTS?)?)$/,
];

/** Of the package managers' variables, those that say only where packages come from. */
const FETCHING = /^(npm|pnpm|yarn)_(.*_)?(token|registry|proxy|cafile|cache|cache_folder|store_dir|home)$/i;

const SET = {
  // Test runners then end instead of watching, and refuse `.only`.
  CI: 'true',
  // Caches and build servers would outlive the check, or change the code hash.
  PYTHONDONTWRITEBYTECODE: '1',
  MSBUILDDISABLENODEREUSE: '1',
};

/** The caller's environment as a check gets it, with the project's own programs first on PATH. */
export function envForCheck(env: Env, root: string, folder: string): Env {
  const kept = Object.entries(env).filter(([name]) => FETCHING.test(name) || !STEERING.some((it) => it.test(name)));
  const own = dependencyBinDirs(root, folder);
  const present = own.filter((dir) => statOf(dir));
  // `uv run` would otherwise install into, and remove from, the environment that the person made.
  const asInstalled = present.some((dir) => dir.endsWith(join('.venv', 'bin'))) && { UV_NO_SYNC: '1' };
  return { ...Object.fromEntries(kept), ...SET, ...asInstalled, PATH: [...present, env.PATH].join(delimiter) };
}

/** Where the dependencies of a folder's project, and of those above it, keep their programs. */
export const dependencyBinDirs = (root: string, folder: string): string[] =>
  selfAndParents(folder).flatMap((dir) => DEPENDENCY_BIN_DIRS.map((programs) => join(root, dir, programs)));
