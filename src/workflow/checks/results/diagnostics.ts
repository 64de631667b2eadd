// Reads the errors that compilers, type checkers and linters print. Paths are returned as printed.

export type Diagnostic = readonly [path: string, message: string];

/** Patterns for JavaScript tools are not anchored, as turbo and pnpm prefix each line with the package's name. */
const TSC = /(?<![^\s:])([^\s:(]+\.\w+)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+: .*)/;
const ESLINT_FILE = /(?:^|: )(\/.*\.\w+)$/;
const ESLINT_ERROR = /\s\d+:\d+ +error +(.*)/;
const MYPY = /^(\S.*?\.py):\d+(?::\d+)?: error: (.*)/;
const GO = /^(?:vet: )?(\S.*?\.go):\d+(?::\d+)?: (.*)/;
const RUST = /^(error(?:\[\w+\])?: .*)\n *--> (.+):\d+:\d+((?:\n.+)*)/gm;
const RUST_LABEL = /^ *\| +\^+ (.+)/m;
/** javac's errors as Maven prints them, the same from Gradle, and kotlinc's errors. */
const JVM = [
  /^\[ERROR\] (\/.+?\.java):\[\d+,\d+\] (.*)/,
  /^(?::[\w:-]+)?(\/.+?\.java):\d+: error: (.*)/,
  /^(?:\[ERROR\] |e: )(?:file:\/\/)?(\/.+?\.kt)(?:: \(\d+, \d+\):?|:\d+:\d+) (.*)/,
];

/** A longer line is data rather than an error message, and the patterns would be slow on it. */
const shortLines = (output: string): string[] => output.split('\n').filter(({ length }) => length < 1000);

const matching =
  (...patterns: RegExp[]) =>
  (output: string): Diagnostic[] =>
    shortLines(output).flatMap((line) =>
      patterns.flatMap((pattern): Diagnostic[] => {
        const [, path, message] = pattern.exec(line) ?? [];
        return path && message ? [[path, message]] : [];
      }),
    );

export const goErrors = matching(GO);

export const jvmErrors = matching(...JVM);

export const rustErrors = (output: string): Diagnostic[] =>
  [...output.matchAll(RUST)].map(([, headline, path = '', rest = '']) => [
    path,
    `${headline} ${RUST_LABEL.exec(rest)?.[1] ?? ''}`,
  ]);

function* eslintErrors(output: string): Generator<Diagnostic> {
  let file: string | undefined;
  for (const line of shortLines(output)) {
    const finding = ESLINT_ERROR.exec(line)?.[1];
    if (file && finding) yield [file, finding.replace(/ {2,}/g, ' ')];
    else file = ESLINT_FILE.exec(line)?.[1] ?? file;
  }
}

/** The errors of the tools that scripts often run before the tests: tsc, ESLint, mypy, go vet and Clippy. */
export const staticCheckErrors = (output: string): Diagnostic[] => [
  ...matching(TSC, MYPY, GO)(output),
  ...eslintErrors(output),
  ...rustErrors(output),
];
