import { posix } from 'node:path';

const LOCATION = /("packageLocation": ")([^"]+)/g;
/** Yarn spells a path with peer dependencies as its virtual folder, the number of `..` from there, and the rest. */
const VIRTUAL = /^(.*\/)(__virtual__\/[^/]+\/)(\d+)\/(.*)$/;

/**
 * Yarn Plug'n'Play names each package by a path from the project, those in its global cache too.
 * `placeOf` says where the copy finds what the original finds at a path.
 */
export function relocatePackageMap(text: string, from: string, to: string, placeOf: (path: string) => string): string {
  const moved = (base: string, route: string) =>
    posix.relative(posix.join(to, base), placeOf(posix.resolve(from, base, route)));
  return text.replace(LOCATION, (whole, key: string, location: string) => {
    const [, base, name, depth, rest] = VIRTUAL.exec(location) ?? [];
    if (base === undefined) return location.startsWith('../') ? `${key}${moved('.', location)}/` : whole;
    const steps = moved(base, '../'.repeat(Number(depth)) + rest).split('/');
    const down = steps.filter((step) => step && step !== '..');
    const up = steps.filter((step) => step === '..').length;
    return `${key}${base}${name}${[up, ...down].join('/')}/`;
  });
}
