// The faults that mean the same in several forms of spec.

import type { SpecFinding } from '../finding.ts';
import type { SpecItem } from './form.ts';

export const faultAt = (
  { file, line }: Pick<SpecItem, 'file' | 'line'>,
  rule: SpecFinding['rule'],
  problem: string,
  next: string,
): SpecFinding => ({ file, line, rule, problem, next });

export const noRequirement = (file: string, example: string): SpecFinding =>
  faultAt({ file, line: 1 }, 'empty', 'The spec has no requirement.', `add one, such as ${example}`);

/** Each item that has the key of an earlier one, with that one. */
function* repeats(items: SpecItem[], keyOf: (item: SpecItem) => string): Generator<[SpecItem, SpecItem]> {
  const seen = new Map<string, SpecItem>();
  for (const item of items) {
    const key = keyOf(item).toLowerCase().replace(/ ?\.$/, '');
    const first = seen.get(key);
    if (first) yield [item, first];
    else if (key) seen.set(key, item);
  }
}

export const repeatedIds = (items: SpecItem[], what = 'number'): SpecFinding[] =>
  [...repeats(items, ({ id }) => id)].map(([item, first]) =>
    faultAt(item, 'duplicate', `${item.id} is already defined on line ${first.line}.`, `give this one a new ${what}`),
  );

export const repeatedWording = (items: SpecItem[]): SpecFinding[] =>
  [...repeats(items, ({ text }) => text)]
    .filter(([item, first]) => item.id !== first.id)
    .map(([item, first]) =>
      faultAt(item, 'duplicate', `${item.id} says the same as ${first.id}.`, 'remove one, and move its links'),
    );

export const emptyItems = (items: SpecItem[]): SpecFinding[] =>
  items
    .filter(({ text }) => !/[\p{L}\p{N}]/u.test(text))
    .map((item) => faultAt(item, 'empty', `${item.id} has no text.`, 'write it, or remove it'));
