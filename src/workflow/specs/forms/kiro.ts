// Kiro: `### Requirement 1` with numbered criteria, which tasks and tests cite as 1.2.

import { type MarkdownBlock, parseMarkdownBlocks } from '../../../shared/parsing/markdown-blocks.ts';
import { finding, type LineFinding } from '../finding.ts';
import { emptyItems, faultAt, noRequirement, repeatedIds, repeatedWording } from './faults.ts';
import { blocksUnder, type ParsedSpec, type SpecItem, textOf } from './form.ts';

const REQUIREMENT =
  /^\W*(?:[\d.]+ )?(?:requirement|requisito|requerimiento|exigence|anforderung|требование|要件|要求|需求|요구사항) ?#?(\d+(?:\.\d+)*[a-z]?)(?![a-z])/i;
const NUMBERED = /^\D{0,24}(\d+(?:\.\d+)*)/;
const CRITERIA =
  /^\W*(?:acceptance criteria|crit[eéè]r(?:ios|es) d|akzeptanzkriterien|критерии|受け?入れ?(?:基準|条件)|验收标准|驗收標準|(?:수용|인수|승인) ?(?:기준|조건))/i;
/** A bugfix spec has no requirement headings. Its first section describes the defect, which is nothing to meet. */
const BUGFIX = /^(?:expected|unchanged) behaviou?r/i;
const FULL_NUMBER = /^(\d+(?:\.\d+)+[a-z]?)[.:]? (.*)/;
const MAX_RANGE = 50;

const NUMBER = String.raw`\d+(?:[._]\d+)*`;
const CITATION = new RegExp(
  String.raw`(?:(?<![A-Za-z])(?:[Rr]eq(?:uirement)?s?|REQ(?:UIREMENT)?S?|AC|ac|[Cc]riteri(?:on|a))|(?<=[a-z])Req(?:uirement)?s?|要件|需求)[\s:：*_#-]{0,4}(${NUMBER}(?:(?:\s*(?:[,、&–-]|and|to))+\s*${NUMBER})*)`,
  'g',
);
/** A bare number counts at the start of a title or in brackets. Elsewhere it is more likely a value. */
const BARE = /^(\d+\.\d+)(?=:? )|[([](\d+\.\d+(?:, ?\d+\.\d+)*)[)\]]$/gm;

export const isKiro = (text: string): boolean => /^\uFEFF?[ \t]*#+[ \t]*\**Requirement \d/im.test(text);

/** The numbers in `1.1, 2.1-2.3`, with the range filled in. */
function numbersIn(list: string): string[] {
  return [...list.replaceAll('_', '.').matchAll(/(\d+\.)(\d+)\s*(?:[–-]|to)\s*\1(\d+)|\d+(?:\.\d+)*/g)].flatMap(
    ([whole, prefix, first, last]) => {
      if (!prefix) return whole;
      const length = Math.min(Number(last) - Number(first) + 1, MAX_RANGE);
      return Array.from({ length }, (_, step) => `${prefix}${Number(first) + step}`);
    },
  );
}

const numbersMatching = (pattern: RegExp, text: string) =>
  [...text.matchAll(pattern)].flatMap(([, list, other]) => numbersIn(list ?? other ?? ''));

/** The statements in a requirement's section that are its criteria. Those nested in one are part of it. */
function criterionBlocks(section: MarkdownBlock[]): MarkdownBlock[] {
  const at = section.findIndex(({ kind, text }) => kind !== 'row' && CRITERIA.test(text));
  const under = section[at]?.kind === 'heading' ? blocksUnder(section, at) : section.slice(at + 1);
  const numbered = under.filter(({ marker = '', text }) => /\d/.test(marker) || FULL_NUMBER.test(text));
  const listed = numbered.length || at < 0 ? numbered : under.filter(({ kind }) => kind === 'item');
  const all = listed.length ? listed : under.filter(({ text }) => /\bSHALL\b/.test(text));
  const statements = all.filter(({ kind }) => kind !== 'heading');
  // Up to two spaces align 9 with 10, and do not nest it.
  const depth = (statements[0]?.depth ?? 0) + (numbered.length ? 2 : 0);
  return statements.filter((block) => block.depth <= depth);
}

function criteriaIn(section: MarkdownBlock[], requirement: string, file: string): SpecItem[] {
  const blocks = criterionBlocks(section);
  const written = blocks.map(({ marker = '' }) => Number(/\d+/.exec(marker)?.[0] ?? 1));
  // Markdown counts on by itself in a list of ones.
  const isCounted = written.filter((number) => number === 1).length > 1;
  return blocks.map((block, at) => {
    const [, id = `${requirement}.${isCounted ? at + 1 : written[at]}`, text = block.text] =
      FULL_NUMBER.exec(block.text) ?? [];
    const under = block.kind === 'item' ? blocksUnder(section, section.indexOf(block)) : [];
    return { id, text: textOf([{ text }, ...under]), file, line: block.line };
  });
}

/** Where no heading says "Requirement" in a known language, they are the innermost numbered headings that have criteria. */
function requirementSections(blocks: MarkdownBlock[]) {
  const headings = blocks.flatMap((block, at) =>
    block.kind === 'heading' && block.depth > 1 ? { block, section: blocksUnder(blocks, at) } : [],
  );
  const numberedBy = (numberOf: (text: string, section: MarkdownBlock[]) => string | undefined) =>
    headings.flatMap(({ block, section }) => {
      const number = numberOf(block.text, section);
      return number ? { block, section, number: number.replace(/^0+(?=\d)/, '') } : [];
    });
  const ways = [
    numberedBy((text) => REQUIREMENT.exec(text)?.[1]),
    numberedBy((text, section) =>
      BUGFIX.test(text) ? /^\d+/.exec(criterionBlocks(section)[0]?.text ?? '')?.[0] : undefined,
    ),
    numberedBy((text, section) => (criterionBlocks(section).length ? NUMBERED.exec(text)?.[1] : undefined)),
  ];
  const found = ways.find((all) => all.length) ?? [];
  return found.map((it, at) => {
    const inner = it.section.indexOf(found[at + 1]?.block as MarkdownBlock);
    return { ...it, section: inner < 0 ? it.section : it.section.slice(0, inner), isGroup: inner >= 0 };
  });
}

export function readKiro(text: string, file: string): ParsedSpec {
  const blocks = parseMarkdownBlocks(text, (line) => FULL_NUMBER.test(line) || CRITERIA.test(line));
  const read = requirementSections(blocks).flatMap(({ block, section, number, isGroup }) => {
    const criteria = criteriaIn(section, number, file);
    const story = section[0]?.kind === 'paragraph' ? section[0].text : block.text;
    const requirement = {
      id: `Requirement ${number}`,
      text: story,
      file,
      line: block.line,
      criteria: criteria.map(({ id }) => id),
    };
    return isGroup && !criteria.length ? [] : { requirement, criteria, number };
  });
  const requirements = read.map(({ requirement }) => requirement);
  const criteria = read.flatMap((it) => it.criteria);
  const ids = new Set(criteria.map(({ id }) => id));
  const example = '`1. WHEN <event> THEN the system SHALL <response>`';
  const defects = blocks.flatMap((block) => FULL_NUMBER.exec(block.text)?.[1] ?? []);
  const known = new Set([...ids, ...defects, ...read.map(({ number }) => number)]);
  return {
    form: 'Kiro',
    requirements,
    criteria,
    brokenLinks: requirements.length
      ? requirements.flatMap((it) =>
          it.criteria.length ? [] : faultAt(it, 'link', `${it.id} has no acceptance criterion.`, `add ${example}`),
        )
      : [noRequirement(file, `\`### Requirement 1\`, with ${example}`)],
    findings: [
      ...repeatedIds(requirements),
      ...read.flatMap((it) => [...repeatedIds(it.criteria), ...repeatedWording(it.criteria)]),
      ...emptyItems(criteria),
    ],
    *checkTasks(tasks): Generator<LineFinding> {
      const isCitation = (line: string) => /^(?:validates: )?requirements?:? \d/i.test(line);
      for (const { text: words, line } of requirements.length ? parseMarkdownBlocks(tasks, isCitation) : [])
        for (const number of isCitation(words) ? numbersMatching(CITATION, words) : [])
          if (!known.has(number))
            yield finding(line, 'link', `The spec does not define ${number}.`, 'correct the number');
    },
    citing: {
      idsIn: (label) =>
        [...numbersMatching(CITATION, label), ...numbersMatching(BARE, label)].filter((id) => ids.has(id)),
      // Kiro itself writes `Validates: Requirements 1.2` in a comment.
      inComments: true,
      advice: (id) => `"Requirement ${id}" in its name or in a comment above it`,
    },
  };
}
