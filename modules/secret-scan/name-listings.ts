// Tells a command that lists only the names in a key file from one that would show a value.

import { destinationsOf, hereTexts, programsIn } from '../../src/effects/data-flow.ts';
import type { Effect, ReadEffect, RunEffect } from '../../src/effects/effect.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import { lazy } from '../../src/shared/lazy.ts';
import { looksRandom } from '../../src/shared/secrets/heuristics.ts';
import { splitLines } from '../../src/shared/text.ts';
import { filterLines } from './text-filters.ts';

const ENTRY = /^[\s#;]*(?:export\s+)?["']?([\w.@/:-]+?)["']?\s*(?:=|:(?=\s|["'{[]))(.*)$/;
const SILENT = /^(?:read|test|\[|continue|true|:)$/;
/** A part of a value that is this long gives too much of it away. */
const MIN_PART = 8;

const wordsOf = (text: string): string[] => text.match(/[^\s=:,;"'[\]{}#]+/g) ?? [];

/** Splits a file's words into those of names, headings and comments, and all the others. */
function splitWords(lines: string[]): { names: Set<string>; values: string[] } {
  const [names, values]: [string[], string[]] = [[], []];
  for (const line of lines) {
    const [, name = '', value = line] = ENTRY.exec(line) ?? [];
    // The last line of a key in base64 ends in `=`, and so looks like a name.
    const isName = name && (!/^=*["']?$/.test(value) || /^[A-Z\d_]+$|^[a-z_.-]+$/.test(name));
    if (isName) names.push(...wordsOf(name), 'export');
    const isProse = !isName && /^\s*(?:[#;]|\[.*\]\s*$)/.test(line);
    for (const word of wordsOf(isName ? value : line)) (isProse && !looksRandom(word) ? names : values).push(word);
  }
  return { names: new Set(names), values };
}

/** Whether the filters that a file's text passes through take out every value in it. */
export function listsOnlyNames(read: ReadEffect, effects: readonly Effect[], text: string): boolean {
  const lines = splitLines(text);
  const { names, values } = splitWords(lines);
  const showsValue = (printed: string[], argv: string[] = []) =>
    wordsOf(printed.join('\n')).some((word) => {
      if (names.has(word) || argv.some((arg) => arg.includes(word))) return false;
      return values.some(
        (value) =>
          value === word ||
          (word.length >= MIN_PART && value.includes(word)) ||
          (value.length >= MIN_PART && word.includes(value)),
      );
    });
  // A `while read` loop is simulated line by line, so the words of its commands are what it prints.
  const loopHides = lazy(() => {
    const runs = programsIn(effects);
    const first = runs.findIndex(({ name }) => name === 'read');
    const isHarmless = ({ name, argv }: RunEffect) =>
      SILENT.test(name) || (/^(?:echo|printf)$/.test(name) && argv.every(isKnown) && !showsValue(argv));
    return (
      first >= 0 &&
      runs.slice(first).every((run) => isHarmless(run) || (run.argv.join(' ') === 'sort' && !hereTexts.has(run)))
    );
  });
  const hides = (run: RunEffect, input: string[]): boolean => {
    if (/^(?:echo|printf)$/.test(run.name) || SILENT.test(run.name)) return loopHides();
    const printed = filterLines(run, input);
    if (printed && printed !== input && !showsValue(printed, run.argv)) return true;
    // An unknown program could encode the values, so that a later filter would let them through.
    if (!printed && !/^(?:e?grep|rg)$/.test(run.name)) return false;
    const next = destinationsOf(run);
    return next.length > 0 && next.every((to) => to.kind === 'input' && hides(to.run, printed ?? input));
  };
  const redirected = destinationsOf(read).flatMap((to) => (to.kind === 'input' ? [to.run] : []));
  const reader = effects.slice(0, effects.indexOf(read)).findLast((effect) => effect.kind === 'run');
  return redirected.length ? redirected.every((run) => hides(run, lines)) : Boolean(reader && hides(reader, lines));
}
