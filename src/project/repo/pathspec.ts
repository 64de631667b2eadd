import picomatch from 'picomatch';

/** Matches as git does: a folder covers everything beneath it, and `*` crosses folders. `!` makes an exception. */
export function pathspecMatcher(pathspecs: readonly string[]): (path: string) => boolean {
  const anyOf = (specs: string[]) => {
    const literals = new Set(specs);
    const globs = specs.filter((spec) => /[*?[]/.test(spec)).map((spec) => picomatch(spec, { dot: true, bash: true }));
    const leadsTo = (path: string) =>
      path.split('/').some((_, end, parts) => literals.has(parts.slice(0, end + 1).join('/')));
    return (path: string) => literals.has('.') || leadsTo(path) || globs.some((matches) => matches(path));
  };
  const wanted = pathspecs.filter((spec) => !spec.startsWith('!'));
  const isWanted = anyOf(wanted.length ? wanted : ['.']);
  const isExcepted = anyOf(pathspecs.filter((spec) => spec.startsWith('!')).map((spec) => spec.slice(1)));
  return (path) => isWanted(path) && !isExcepted(path);
}
