import picomatch from 'picomatch';

type Matcher = (path: string) => boolean;

/** A policy's lists live as long as the resident keeps that policy. */
const compiled = new WeakMap<readonly string[], Matcher>();

/**
 * Matches paths from the project root. A pattern in lower case matches any case, so `tests/**` covers `Tests/`
 * while `*Test.java` leaves `Contest.java` alone. A leading `!` makes an exception.
 */
export function globMatcher(patterns: readonly string[]): Matcher {
  const matcher = compiled.get(patterns) ?? compileAll(patterns);
  compiled.set(patterns, matcher);
  return matcher;
}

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
