// The linters and type checkers that a focused run skips.

/** Each program, with the npm package that provides it. */
export const NODE_CHECKERS: Record<string, string> = {
  attw: '@arethetypeswrong/cli',
  biome: '@biomejs/biome',
  eslint: 'eslint',
  knip: 'knip',
  oxlint: 'oxlint',
  prettier: 'prettier',
  publint: 'publint',
  pyright: 'pyright',
  standard: 'standard',
  stylelint: 'stylelint',
  tsc: 'typescript',
  tsd: 'tsd',
  tsgo: '@typescript/native-preview',
  'vue-tsc': 'vue-tsc',
  xo: 'xo',
};

export const CHECKERS = [
  ...Object.keys(NODE_CHECKERS),
  ...['ruff', 'flake8', 'mypy', 'black', 'isort', 'pylint'],
  ...['golangci-lint', 'staticcheck', 'gofmt', 'rubocop'],
];

/** Subcommands that only check the code or its coverage. */
export const CHECKING_SUBCOMMANDS: Record<string, string[]> = {
  go: ['vet', 'cover'],
  cargo: ['clippy', 'fmt'],
  coverage: ['report', 'combine', 'html', 'xml', 'json', 'lcov'],
};

/** Programs that start another one, as in `uv run ruff` and `python -m mypy`. */
export const LAUNCHERS = ['python', 'python3', 'uv', 'uvx', 'poetry', 'pdm', 'pipenv', 'bundle', 'go'];

/** A variable that keeps checkers running below tests that no known runner started, which strut's shims still reach. */
export const INSIDE_TEST = 'STRUT_INSIDE_TEST';
