// Tells a software project from dotfiles, notes and loose scripts, by the names of its files.
import { posix } from 'node:path';
import { POLICY_FILE_NAMES } from '../policy/load.ts';
import type { FileClassifier } from './file-class.ts';

const anyOf = (words: string) => `(?:${words.trim().replace(/\s+/g, '|')})`;

const MANIFEST = new RegExp(
  `(^|/)${anyOf(String.raw`
    package\.json5? (deno|jsr)\.jsonc? pyproject\.toml setup\.(py|cfg) Pipfile go\.(mod|work) Cargo\.toml composer\.json
    pom\.xml build\.(xml|sbt|sc|mill|zig) (build|settings)\.gradle(\.kts)? project\.(clj|godot|pbxproj) deps\.edn
    mix\.exs rebar\.config gleam\.toml pubspec\.yaml Package\.swift Podfile (stack|package)\.yaml elm\.json dune-project
    CMakeLists\.txt meson\.build configure\.ac conanfile\.(txt|py) vcpkg\.json xmake\.lua platformio\.ini SConstruct
    (MODULE|BUILD|WORKSPACE)\.bazel Project\.toml NAMESPACE (Makefile|Build)\.PL cpanfile shard\.yml dub\.(json|sdl) v\.mod
    (foundry|fpm|alire)\.toml dbt_project\.yml [^/]+\.(gemspec|(cs|fs|vb|vcx)proj|slnx?|cabal|opam|nimble|rockspec|uproject)`)}$`,
);

/** These also install a person's tools or build their notes, so each counts only with code of its kind beside or below it. */
const MANIFESTS_WITH_CODE: [manifest: RegExp, code: RegExp][] = [
  [/(^|\/)(requirements[\w-]*\.txt|environment\.ya?ml)$/, /\.py$/],
  [/(^|\/)Gemfile$/, /\.rb$/],
  [/(^|\/)(GNUm|M|m)akefile$/, /\.(c|cc|cpp|cxx|cu|f90|asm)$/],
];

const SHELLS_AND_EDITORS = anyOf('bash zsh fish shell n?vim neovim emacs tmux');

/** A shell's or editor's start-up file, as it is kept by hand, by GNU Stow, by chezmoi and by rcm. */
const START_UP_FILE = new RegExp(
  `^((home|dotfiles|\\.?${SHELLS_AND_EDITORS})/)?(\\.|dot[_-])?(bashrc|bash_profile|zshrc|zshenv|vimrc|tmux\\.conf)(\\.\\w+)?$` +
    '|^([^/]+/){0,2}(nvim/init\\.(lua|vim)|fish/config\\.fish)$',
);

/** Hidden folders hold tools' settings, and the others hold other people's code. */
const NOT_THE_PROJECTS = /(^|\/)(\.[^/]+|(private_)?dot_[^/]+|node_modules|vendor|third[_-]party|bundle|plugged)\//;

const TEST_FOLDER = /^(tests?|spec)\//;

export const holdsDotfiles = (paths: readonly string[]): boolean => paths.some((path) => START_UP_FILE.test(path));

/** A lone `test.sh` is a script, and `tests/chemistry.md` is a note. */
const isTest = (path: string, classOf: FileClassifier): boolean =>
  classOf(path) === 'test' &&
  ['source', 'test'].includes(classOf(`a${posix.extname(path)}`)) &&
  (TEST_FOLDER.test(path) || posix.parse(path).name !== 'test');

/**
 * Whether the paths include a manifest, a test, a spec or a policy. Among dotfiles, a subfolder's manifest or test is some
 * plugin's, so only those at the top count.
 */
export function marksProject(paths: readonly string[], classOf: FileClassifier, amongDotfiles: boolean): boolean {
  const own = paths.filter((path) =>
    amongDotfiles ? !path.includes('/') || TEST_FOLDER.test(path) : !NOT_THE_PROJECTS.test(path),
  );
  const hasCodeFor = (manifest: string, code: RegExp) => {
    const folder = manifest.slice(0, manifest.lastIndexOf('/') + 1);
    return own.some((path) => path.startsWith(folder) && code.test(path));
  };
  return (
    own.some((path) => POLICY_FILE_NAMES.includes(path) || MANIFEST.test(path) || isTest(path, classOf)) ||
    paths.some((path) => classOf(path) === 'spec' || path.startsWith('docs/superpowers/specs/')) ||
    MANIFESTS_WITH_CODE.some(([name, code]) => own.some((path) => name.test(path) && hasCodeFor(path, code)))
  );
}
