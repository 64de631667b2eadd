import { posix } from 'node:path';

const LOCATION = /("packageLocation": ")([^"]+)/g;
/** A package with peer dependencies has a virtual path: a virtual folder, a count of `..` from there, and the rest. */
const VIRTUAL = /^(.*\/)(__virtual__\/[^/]+\/)(\d+)\/(.*)$/;

/**
 * Rewrites a Yarn Plug'n'Play package map that moves from the folder `from` to `to`. Its paths are all relative, even
 * those into Yarn's global cache. `relocate` maps a path that the original uses to the one that the copy should use.
 */
export function relocatePackageMap(text: string, from: string, to: string, relocate: (path: string) => string): string {
  const rebase = (base: string, path: string) =>
    posix.relative(posix.join(to, base), relocate(posix.resolve(from, base, path)));
  return text.replace(LOCATION, (whole, key: string, location: string) => {
    const [, base, name, depth, rest] = VIRTUAL.exec(location) ?? [];
    if (base === undefined) return location.startsWith('../') ? `${key}${rebase('.', location)}/` : whole;
    const steps = rebase(base, '../'.repeat(Number(depth)) + rest).split('/');
    const down = steps.filter((step) => step && step !== '..');
    const up = steps.filter((step) => step === '..').length;
    return `${key}${base}${name}${[up, ...down].join('/')}/`;
  });
}
