// How test files are named, and which source file a name refers to.

import { posix } from 'node:path';

/** Languages whose files can test each other. */
const FAMILIES = Object.entries({
  js: /^\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|coffee)$/,
  py: /^\.(py[ix]?|ipynb)$/,
  jvm: /^\.(java|kt|scala|groovy)$/,
  dotnet: /^\.(cs|cshtml|razor|fs|vb)$/,
  rb: /^\.(rb|rake|erb)$/,
  ex: /^\.exs?$/,
  c: /^\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
  sh: /^\.(sh|bash|zsh|bats)$|^$/,
});

/** The family of an extension such as `.tsx`. A language that has no relatives is named by its extension, as `go`. */
export const familyOf = (ext: string): string =>
  FAMILIES.find(([, pattern]) => pattern.test(ext.toLowerCase()))?.[0] ?? ext.slice(1).toLowerCase();

/** A file's name is `prefix + subject + suffix + ext`. Only a test has a prefix or a suffix. */
export interface NamedFile {
  path: string;
  dir: string;
  prefix: string;
  subject: string;
  suffix: string;
  ext: string;
}

export function sourceFile(path: string): NamedFile {
  const { dir, name, ext } = posix.parse(path);
  return { path, dir: dir || '.', prefix: '', subject: name.replace(/(?<=.)\.d$/, ''), suffix: '', ext };
}

const SUFFIX = /(?:(?:\.unit)?[._-](?:[tT]ests?|spec|unittest)|(?<=.)(?:Tests?|Spec|Suite)|^tests?|^spec)$/;
const PREFIX = /^(?:(?:test|spec)[_-]|Test(?=[A-Z]))/;

/** The subject is empty for a name such as `tests.py`. */
export function testFile(path: string): NamedFile {
  const file = sourceFile(path);
  const suffix = SUFFIX.exec(file.subject)?.[0] ?? '';
  const prefix = suffix ? '' : (PREFIX.exec(file.subject)?.[0] ?? '');
  return { ...file, prefix, suffix, subject: file.subject.slice(prefix.length, file.subject.length - suffix.length) };
}

export const isMarkedAsTest = ({ prefix, suffix }: NamedFile): boolean => prefix + suffix !== '';

/** The same for `DatePicker`, `date-picker` and `_date_picker`. */
export const nameKey = (name: string): string => name.toLowerCase().replace(/[-_.]/g, '');

/** Such a file stands for its folder. */
export const isEntryFile = ({ subject }: NamedFile): boolean => /^(index|__init__|mod|lib|main)$/.test(subject);

const NO_MODEL_FOLDER =
  /(^|\/)_*(fixtures?|testdata|test[-_]data|mocks?|stubs|snapshots|support|node_modules|vendor|third[-_]party|cypress|playwright|bench(es|marks?)?|type[-_]?(tests?|check)|typing|test-d(ts)?|testFixtures|androidTest|\.[^/]+)_*(\/|$)|(^|[/._-])(e2e|end-to-end|acceptance|smoke)/i;
const SAMPLE_FOLDER =
  /^(examples?|samples?|templates?|playgrounds?|docs?)\/|(^|\/)(spec|tests?)\/(system|features|dummy)\//;
const NO_MODEL_NAME =
  /[._-](e2e|e2e-spec|cy|test-d|d|bench|stories)\.|[a-z]IT\.|\/(conftest|__init__|setup\w*|((test|spec|rails)[_-]?)?helpers?)\.\w+$|\.ex$/;

/**
 * Whether a test shows where the tests of `source` go. Fixtures, helpers and end-to-end tests do not. A folder that the
 * source is in as well says nothing against it.
 */
export function isModelTest(test: string, source: string): boolean {
  const own = test.split('/').slice(sharedDepth(posix.dirname(test), posix.dirname(source)), -1);
  const isSample = SAMPLE_FOLDER.test(test) && !SAMPLE_FOLDER.test(source);
  // Angular's `src/test.ts` only starts the tests.
  if (/(^|\/)src\/test\.ts$/.test(test)) return false;
  return !isSample && !NO_MODEL_FOLDER.test(own.join('/')) && !NO_MODEL_NAME.test(`/${posix.basename(test)}`);
}

export const segments = (dir: string): string[] => (dir === '.' ? [] : dir.split('/'));

/** How many folders two paths have in common, from the root. */
export function sharedDepth(a: string, b: string): number {
  const [first, second] = [segments(a), segments(b)];
  const differsAt = first.findIndex((name, index) => name !== second[index]);
  return differsAt < 0 ? first.length : differsAt;
}
