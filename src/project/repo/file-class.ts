import { globMatcher } from '../../shared/globs.ts';
import { lazy } from '../../shared/lazy.ts';
import { FILE_CLASSES, type FileClass, type FileClassGlobs } from '../policy/policy.ts';

/** `text` matters only if the path matches no class: a shebang line then makes the file source. */
export type FileClassifier = (path: string, text?: string) => FileClass;

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

const CODE = anyOf(`
  [cm]?[jt]s [jt]sx vue svelte astro coffee py pyi pyx ipynb rb rake erb go rs zig d nim v cr java kt kts scala groovy clj[sc]?
  cs cshtml razor fs fsx vb swift mm? c cc cpp cxx h hh hpp hxx cuh? asm php pl pm lua r jl dart exs? [eh]rl gleam hs elm mli?
  rkt scm lisp el sh bash zsh fish psm?1 bat cmd awk tcl sql sol gd f90 f95 pas adb ads sv vhdl? glsl wgsl hlsl`);

const TOOLS = anyOf(`
  vite vitest jest webpack rollup rolldown rspack esbuild tsup tsdown babel eslint prettier stylelint commitlint lint-staged postcss
  tailwind next nuxt astro svelte remix vue playwright cypress drizzle prisma metro knip uno`);

/** Regular expressions, because compiling this many globs would take longer than the rest of a hook's start-up. */
const BUILT_IN: Record<FileClass, RegExp[]> = {
  test: [
    /(^|\/)(tests?|__(tests?|mocks|snapshots|fixtures)__|testdata|e2e|cypress|(unit|integration|e2e)[-_]?tests?)\//i,
    /(^|\/)[^/]+\.\w*tests?\/|^fixtures\//i,
    new RegExp(`[._-](test|spec|e2e|e2e-spec|cy|unittest|test-d)\\.${CODE}$|_tests\\.${CODE}$`, 'i'),
    new RegExp(`(^|/)(test_[^/]*|conftest|tests?)\\.${CODE}$|^spec/.+\\.${CODE}$|\\.(feature|bats|snap)$`, 'i'),
    /(^|\/)spec\/(.+\.rb$|fixtures\/)|\.tests\.ps1$/i,
    /(Tests?|[a-z]IT|Spec(?=\.(kt|scala|groovy|swift)))\.(java|kt|scala|groovy|cs|fs|vb|swift|php|m|cpp)$/,
    /(^|\/)(src\/\w+Test|src\/testFixtures|\w+Tests)\//,
  ],
  spec: [
    /^(specs|openspec|\.specify|\.kiro\/specs)\/(?!.*\.(rb|[cm]?[jt]sx?|py)$)|^spec\.md$/i,
    // Below the root, a folder of such a name may hold code, so only its prose counts.
    /\/(specs|openspec|\.specify)\/.*\.md$/i,
  ],
  docs: [
    /^(docs?|documentation)\/|\.(mdx?|markdown|rst|adoc)$/i,
    /(^|\/)(readme|licen[cs]e|changelog|changes|contributing|authors|notice|copying|todo)(\.txt)?$/i,
  ],
  other: [
    new RegExp(`(^([^/]+)|(^|/)${TOOLS}(\\.[\\w-]+)?)\\.config(\\.[\\w-]+)?\\.[cm]?[jt]s$`, 'i'),
    /(^|\/)(\.[\w-]+rc\.[cm]?[jt]s|(karma|protractor|wdio)\.conf\.[cm]?[jt]s|(gulp|grunt)file\.[cm]?[jt]s)$/i,
    /(^|\/)((jest|vitest)\.(setup|workspace)\.[cm]?[jt]s|[\w.-]+\.gradle\.kts|noxfile\.py|gradlew(\.bat)?|mvnw(\.cmd)?)$/i,
    /^(setup\.py|mix\.exs|package\.swift|\.(husky|strut|storybook|devcontainer|vscode|idea)\/.*)$/i,
  ],
  source: [new RegExp(`\\.${CODE}$`, 'i')],
};

const NOT_FIXTURE = '^(?!.*(?:fixture|testdata|snapshot|golden|expected))';

/** These come before the rules above, which would take them for tests or source. */
const EXCEPTIONS: [FileClass, RegExp][] = [
  [
    'docs',
    new RegExp(
      `${NOT_FIXTURE}(.*/)?(tests?|spec|e2e|__tests__)/((docs?/.+|[^/]+)\\.(md|rst|adoc)|(.+/)?readme(\\.(md|rst|txt))?)$`,
      'i',
    ),
  ],
  [
    'other',
    /^(?!(.*\/)?(views|tests?|spec)\/).*(\.(ya?ml|json|toml|ini|cnf|conf|cfg|env|properties|xml|service)|Dockerfile|(^|\/)(config|deploy)\/(?!.*\.(html|js|rb|sh)\.).*)\.erb$/i,
  ],
];

/** The first match wins: policy's rules in their order, then the built-in ones. */
export function createFileClassifier(layers: FileClassGlobs[]): FileClassifier {
  const matchesBuiltIn = (name: FileClass) => (path: string) => BUILT_IN[name].some((rule) => rule.test(path));
  const rules = lazy(() => [
    ...layers.flatMap((layer) => FILE_CLASSES.map((name) => ({ name, matches: globMatcher(layer[name] ?? []) }))),
    ...EXCEPTIONS.map(([name, rule]) => ({ name, matches: (path: string) => rule.test(path) })),
    ...FILE_CLASSES.map((name) => ({ name, matches: matchesBuiltIn(name) })),
  ]);
  return (path, text) =>
    rules().find(({ matches }) => matches(path))?.name ?? (text?.startsWith('#!') ? 'source' : 'other');
}
