// The paths, globs and file classes that a workflow names.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { FileClass } from '../../project/policy/policy.ts';
import { globMatcher } from '../../shared/globs.ts';

export const SPEC_PLACEHOLDER = '{spec}';

/** How a refusal describes a file of each class. */
const CLASSES: Record<FileClass, string> = {
  source: 'a source file',
  test: 'a test',
  spec: 'a spec file',
  docs: 'a page of documentation',
  other: 'a data, asset or configuration file',
};

export interface ClassifiedFile {
  path: string;
  class?: FileClass;
  /** The change affects tests, which may be inline tests in a source file. */
  touchesTests?: boolean;
  /** The change affects the test command or the runner's configuration. */
  touchesTestConfig?: boolean;
}

export const isNegatedPattern = (pattern: string): boolean => pattern.startsWith('!');

const isClass = (pattern: string): pattern is FileClass => Object.hasOwn(CLASSES, pattern);

export const isGlob = (pattern: string): boolean => picomatch.scan(pattern).isGlob || pattern.endsWith('/');

export const resolvePattern = (pattern: string, specFolder: string): string =>
  posix.normalize(pattern.replaceAll(SPEC_PLACEHOLDER, () => specFolder));

/** A pattern also matches literally, because a real file name such as `app/[id]/page.tsx` can look like a glob. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const matchesGlob = globMatcher(patterns);
  return (path) => patterns.includes(path) || matchesGlob(path);
}

/** Matches classes, paths, folders and globs. A leading `!` makes an exception. */
export function fileMatcher(patterns: readonly string[]): (file: ClassifiedFile) => boolean {
  const anyOf = (list: readonly string[]) => {
    const matchesPath = pathMatcher(list.filter((item) => !isClass(item)).flatMap((item) => [item, `${item}/**`]));
    return (file: ClassifiedFile) => (file.class !== undefined && list.includes(file.class)) || matchesPath(file.path);
  };
  const wanted = patterns.filter((pattern) => !isNegatedPattern(pattern));
  const exceptions = patterns.filter(isNegatedPattern).map((pattern) => pattern.slice(1));
  const isWanted = wanted.length === 0 && exceptions.length > 0 ? () => true : anyOf(wanted);
  const isExcepted = anyOf(exceptions);
  return (file) => isWanted(file) && !isExcepted(file);
}

/** `a/{b,c}.md` → `a/b.md` */
function firstChoice(pattern: string): string {
  const narrowed = pattern.replace(/\{([^{},]*),[^{}]*\}/g, '$1');
  return narrowed === pattern ? pattern : firstChoice(narrowed);
}

/** Describes a file that would match the pattern, for use in an instruction. */
export function describePattern(pattern: string): string {
  return isGlob(firstChoice(pattern)) ? `a file that matches \`${pattern}\`` : `\`${firstChoice(pattern)}\``;
}

export const describeClassOrPattern = (pattern: string): string =>
  isClass(pattern) ? CLASSES[pattern] : describePattern(pattern);
