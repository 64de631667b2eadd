// Parses the names of branches and specs, and matches one to the other.

const TASK_ID = /(?<![a-z0-9])t\d{2,}(?![a-z0-9])/i;

export const taskIdIn = (name: string): string | undefined => TASK_ID.exec(name)?.[0].toUpperCase();

export const slugify = (text: string): string =>
  text
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');

/** `001-cart`, `AB-7-cart` and `T002-cart` all have the slug `cart`. */
export function parseNumberedName(name: string): { number?: string; slug: string } {
  const bare = slugify(name.replace(/^[A-Z][A-Z0-9]*-\d+(?![\p{L}\p{N}])/u, '').replace(TASK_ID, ''));
  const [, number, slug = ''] = /^(?:(\d{8}-\d{6}|\d{4}-\d\d-\d\d|\d+)(?:-|$))?(.*)$/.exec(bare) ?? [];
  return { number, slug };
}

/** Whether one slug only shortens the other, as `cart` and `user-auth` do `cart-totals` and `user-authentication`. */
function isSameTopic(...slugs: [string, string]): boolean {
  const [a = [], b = []] = slugs.map((slug) => slug.split('-').filter(Boolean));
  const isWithin = (few: string[], all: string[]) => few.every((word) => all.some((it) => it.startsWith(word)));
  return isWithin(a, b) || isWithin(b, a);
}

/** How well a spec's name fits a branch: 0 for not at all, and highest for number and slug together. */
export function specMatchScore(specName: string, branch: string): number {
  // superpowers names a spec `2026-01-22-cart-design`.
  const spec = parseNumberedName(specName.replace(/^(\d{4}-\d\d-\d\d-.+)-design$/, '$1'));
  const scores = branch.split('/').map((part, index, parts) => {
    const { number, slug } = parseNumberedName(part);
    const isPrefix = index < parts.length - 1 && number === undefined;
    // Two people can take the same number. What follows a task's id describes the task, not the feature.
    const topic = parseNumberedName(part.split(TASK_ID)[0] ?? '').slug;
    const sameNumber = number !== undefined && number === spec.number && isSameTopic(topic, spec.slug);
    // 002-cart is a second feature about carts, while 42-cart may be named after a ticket.
    const otherFeature = !sameNumber && number !== undefined && number.length === spec.number?.length;
    return (sameNumber ? 2 : 0) + (slug && slug === spec.slug && !otherFeature && !isPrefix ? 1 : 0);
  });
  return Math.max(...scores);
}

/** The number after the highest that any of `names` starts with. */
export function nextSpecNumber(names: string[]): string {
  const numbers = names.map((name) => parseNumberedName(name).number ?? '').filter((number) => number.length === 3);
  return String(numbers.reduce((highest, number) => Math.max(highest, Number(number)), 0) + 1).padStart(3, '0');
}
