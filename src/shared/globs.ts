import picomatch from 'picomatch';
import { getOrCompute } from './lazy.ts';

type Matcher = (path: string) => boolean;

/** Keyed by the list itself, so an entry lives as long as the policy that holds the list. */
const compiled = new WeakMap<readonly string[], Matcher>();

/**
 * Matches paths from the project root. A pattern in lower case matches any case, so `tests/**` covers `Tests/`
 * while `*Test.java` leaves `Contest.java` alone. A leading `!` makes an exception.
 */
export const globMatcher = (patterns: readonly string[]): Matcher =>
  getOrCompute(compiled, patterns, () => compileAll(patterns));

function compileAll(patterns: readonly string[]): Matcher {
  const compile = (glob: string) =>
    picomatch(glob.normalize().replace(/\/$/, '/**'), { dot: true, nocase: glob === glob.toLowerCase() });
  const wanted = patterns.filter((glob) => !glob.startsWith('!')).map(compile);
  const excepted = patterns.filter((glob) => /^!./s.test(glob)).map((glob) => compile(glob.slice(1)));
  return (path) => {
    const composed = path.normalize();
    return wanted.some((matches) => matches(composed)) && !excepted.some((matches) => matches(composed));
  };
}
