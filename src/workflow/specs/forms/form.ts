// What every form of spec is read into, so that lint and trace work on all of them.

import { isNestedUnder, type MarkdownBlock } from '../../../shared/parsing/markdown-blocks.ts';
import type { LineFinding, SpecFinding } from '../finding.ts';

/** A requirement or an acceptance criterion. */
export interface SpecItem {
  id: string;
  text: string;
  /** Relative to the project root. */
  file: string;
  line: number;
}

export interface SpecRequirement extends SpecItem {
  criteria: string[];
}

/** How the tests of another tool's spec refer to it. */
export interface Citing {
  /** The ids that a test cites. `label` has its title and decorators, and those of its suites. */
  idsIn(label: string): string[];
  /** The comments above and inside a test are part of its label. */
  inComments?: true;
  /** The ids that a test from before this branch may cover. */
  inOldTests?: string[];
  /** The ids that need a test, given those that have one. By default, every criterion. */
  needed?(cited: ReadonlySet<string>): string[];
  /** Where a new test should cite this id, worded to follow "with". */
  advice(id: string): string;
}

export interface ParsedSpec {
  form: 'strut' | 'Spec Kit' | 'Kiro' | 'OpenSpec' | 'prose';
  requirements: SpecRequirement[];
  criteria: SpecItem[];
  findings: SpecFinding[];
  /** The findings that break the chain from requirement to criterion, which a trace reports too. */
  brokenLinks: SpecFinding[];
  /** Checks a task list against the spec. */
  checkTasks?(text: string): Iterable<LineFinding>;
  citing?: Citing;
}

/** The blocks that belong under the one at this index. */
export function blocksUnder(blocks: MarkdownBlock[], at: number): MarkdownBlock[] {
  const parent = blocks[at] as MarkdownBlock;
  let end = at + 1;
  while (end < blocks.length && isNestedUnder(parent, blocks[end] as MarkdownBlock)) end++;
  return blocks.slice(at + 1, end);
}

export const textOf = (blocks: { text: string }[]): string =>
  blocks
    .map(({ text }) => text)
    .join(' ')
    .trim();
