import { delimiter, join } from 'node:path';
import type { Env } from '../../shared/caller.ts';
import { statOf } from '../../shared/files.ts';
import { selfAndParents } from './folder-index.ts';
import { DEPENDENCY_BIN_DIRS } from './stacks/index.ts';

/** Removed for checks, because a caller could use them to skip tests, load other code or replace a program. */
const UNSAFE_VARIABLES = [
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

/** Package manager variables that are passed on all the same, as they only say where packages come from. */
const PACKAGE_SOURCE_VARIABLES =
  /^(npm|pnpm|yarn)_(.*_)?(token|registry|proxy|cafile|cache|cache_folder|store_dir|home)$/i;

const CHECK_VARIABLES = {
  // Makes test runners exit instead of watching for changes, and reject `.only`.
  CI: 'true',
  // Caches and build servers would outlive the check, or change the code hash.
  PYTHONDONTWRITEBYTECODE: '1',
  MSBUILDDISABLENODEREUSE: '1',
};

/** The caller's environment as a check gets it, with the project's own programs first on PATH. */
export function envForCheck(env: Env, root: string, folder: string): Env {
  const isSafe = (name: string) => PACKAGE_SOURCE_VARIABLES.test(name) || !UNSAFE_VARIABLES.some((it) => it.test(name));
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => isSafe(name)));
  const binDirs = dependencyBinDirs(root, folder).filter((dir) => statOf(dir));
  // `uv run` would otherwise add and remove packages in the person's virtual environment.
  const noSync = binDirs.some((dir) => dir.endsWith(join('.venv', 'bin'))) && { UV_NO_SYNC: '1' };
  return { ...kept, ...CHECK_VARIABLES, ...noSync, PATH: [...binDirs, env.PATH].join(delimiter) };
}

/** Where installed programs may be, such as `node_modules/.bin`, in `folder` and each parent up to `root`. */
export const dependencyBinDirs = (root: string, folder: string): string[] =>
  selfAndParents(folder).flatMap((dir) => DEPENDENCY_BIN_DIRS.map((programs) => join(root, dir, programs)));
