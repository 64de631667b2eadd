const UNUSUAL_TEXT = [
  ...'\0\t\r\n \\\u00a0\u2028\u0085\ufeff\u0301\u200bßİé✅',
  '😀',
  '__proto__',
  'constructor',
  'toString',
];
const MAX_LENGTH = 200_000;

/** A seeded random number generator, with methods that generate and mutate text. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
  }

  below(count: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) % count;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  some<T>(most: number, make: (index: number) => T): T[] {
    return Array.from({ length: 1 + this.below(most) }, (_, index) => make(index));
  }

  /** Fills each `‹name›` from the grammar. The first choice of a rule must not recurse. */
  expand(grammar: Record<string, readonly string[]>, text: string, depth = 6): string {
    return text.replace(/‹(\w+)›/g, (_, name) => {
      const choices = grammar[name] as string[];
      return this.expand(grammar, depth > 0 ? this.pick(choices) : (choices[0] as string), depth - 1);
    });
  }

  /** Cuts, inserts, splices and repeats. A piece repeated thousands of times exposes code that takes quadratic time. */
  mutate(text: string, pieces: readonly string[]): string {
    let result = text;
    for (let rounds = 1 + this.below(3); rounds > 0; rounds--) {
      const at = this.below(result.length + 1);
      const end = at + this.below(this.oneIn(4) ? 60 : 6);
      const [head, span, tail] = [result.slice(0, at), result.slice(at, end), result.slice(end)];
      const piece = this.pick(this.oneIn(4) ? UNUSUAL_TEXT : pieces);
      const times = (part: string) =>
        part.repeat(this.oneIn(40) ? this.below(Math.ceil(MAX_LENGTH / (part.length + 1))) : 2);
      result = this.pick([
        () => head + tail,
        () => head + span,
        () => head + piece + tail,
        () => head + piece + span + tail,
        () => head + piece + span + tail,
        () => head + times(span) + tail,
        () => head + times(piece) + span + tail,
      ])();
    }
    return Buffer.from(result).toString();
  }
}
