// Spec Kit: `**FR-001**: … MUST …`, Given/When/Then scenarios under user stories, and success criteria such as SC-001.

import { isNestedUnder, type MarkdownBlock, parseMarkdownBlocks } from '../../../shared/parsing/markdown-blocks.ts';
import { withoutSeparator } from '../document.ts';
import { emptyItems, faultAt, noRequirement, repeatedIds, repeatedWording } from './faults.ts';
import { blocksUnder, type ParsedSpec, type SpecItem, textOf } from './form.ts';

/** Also FR-003a, FR-2.1 and FR-AUTH-001. */
const DEFINITION =
  /^[^\p{L}\p{N}]{0,4}((?:N?FR|SC)-?(?:[A-Z][A-Z\d]{0,11}-|[A-Z]{1,3})?\d+(?:[.-]\d+)*(?:-?[a-zA-Z])?)(?![\p{L}\p{N}])[`\])]?(.*)/u;
/** What follows an id that is only mentioned, as in "FR-001, FR-002" or "FR-001 covers this". */
const MENTION = /^(?:[,;/'’–-]\S| ?[,&→]| \p{Ll}| [–-] (?:N?FR|SC))/u;
const CROSS_REFERENCE = /trace|coverage|mapping|matrix|clarifications|out of scope|checklist|history|change ?log/i;
const STORY =
  /^\W*(?:user story|US|用户故事|使用者故事|ユーザーストーリー|사용자 스토리|historia de usuario)[ -]?(\d+(?:\.\d+)?[a-z]?)(?![a-z])/i;
const TRANSLATED_STORY = /^(?!phase|step)\D{2,30}?(\d+) ?[-–—:：].*[(（].*\bP\d/i;
const TITLED = /^\W*(?:scenario|시나리오|シナリオ|场景) ?\d/i;
const NO_SCENARIOS = /^\W*(?:edge cases|clarifications|assumptions)/i;
const SCENARIOS =
  /^\W*(?:acceptance (?:scenarios?|criteria)|验收场景|驗收(?:場景|情境)|受け入れシナリオ|escenarios de aceptación)/i;
const GIVEN = /^(?:[^:]{0,80}: )?given\b/i;

const definitionIn = (text: string) => {
  const [, id, rest = ''] = DEFINITION.exec(text) ?? [];
  return id && !MENTION.test(rest) ? { id, rest } : undefined;
};

export const isSpecKit = (text: string): boolean =>
  /^\W{0,20}(?:Feature Specification\b|User Scenarios & Testing|FR-?\d+\b[^:\n]{0,60}[:：])/im.test(text);

/** The requirements and success criteria. An id that comes up again in a table or in another part only refers to one. */
function numberedItems(blocks: MarkdownBlock[], file: string): SpecItem[] {
  const headings: MarkdownBlock[] = [];
  const found = blocks.flatMap((block, at) => {
    const definition = definitionIn(block.text);
    if (block.kind === 'heading') {
      while ((headings.at(-1)?.depth ?? 0) >= block.depth) headings.pop();
      headings.push(block);
    }
    const part = headings.find(({ depth }) => depth > 1);
    if (!definition) return [];
    const text = `${withoutSeparator(definition.rest)} ${textOf(blocksUnder(blocks, at))}`.trim();
    const isAside = block.kind === 'row' || CROSS_REFERENCE.test(part?.text ?? '');
    return { item: { id: definition.id, text, file, line: block.line }, part, isAside };
  });
  const firsts = new Map<string, (typeof found)[number]>();
  for (const it of [...found.filter(({ isAside }) => !isAside), ...found])
    if (!firsts.has(it.item.id)) firsts.set(it.item.id, it);
  const defines = (it: (typeof found)[number], first = firsts.get(it.item.id)) =>
    it === first || (it.part === first?.part && it.isAside === first?.isAside);
  return found.filter((it) => defines(it)).map(({ item }) => item);
}

/** The user stories, each with the blocks under it. Later parts of a spec often have a heading for each story again. */
function storiesIn(blocks: MarkdownBlock[]) {
  const numberedBy = (pattern: RegExp) =>
    blocks.flatMap((block, at) => {
      const number = block.kind === 'heading' && pattern.exec(block.text)?.[1];
      if (!number) return [];
      const parent = blocks.slice(0, at).findLast(({ kind, depth }) => kind === 'heading' && depth < block.depth);
      return { id: `US${number}`, block, parent, section: blocksUnder(blocks, at) };
    });
  const all = [STORY, TRANSLATED_STORY].map(numberedBy).find(({ length }) => length) ?? [];
  return all.filter(({ id, parent }) => parent === all.find((first) => first.id === id)?.parent);
}

/** The scenarios among these blocks, each with the blocks that are part of it. */
function scenariosIn(blocks: MarkdownBlock[], isStory: boolean): MarkdownBlock[][] {
  const scenarios: MarkdownBlock[][] = [];
  let list: MarkdownBlock | undefined;
  let skipTo = 0;
  for (const [at, block] of blocks.entries()) {
    const { kind, text, line, marker = '' } = block;
    if (line <= skipTo) continue;
    const isLabel = kind === 'heading' || (kind === 'paragraph' && /^[^.]{0,40}[:：]$/.test(text));
    const under = kind === 'paragraph' && !isLabel ? [] : blocksUnder(blocks, at);
    if (kind !== 'item' && SCENARIOS.test(text)) list = block;
    else if (kind === 'heading' && !(list?.kind === 'heading' && isNestedUnder(list, block))) list = undefined;
    // In another language the keywords are unknown, but a story's numbered lines are still its scenarios.
    const isListed = /\d/.test(marker) && (list || (isStory && /(?![ -~])\p{L}/u.test(text)));
    const isTitled = kind === 'heading' && TITLED.test(text) && under.filter((it) => GIVEN.test(it.text)).length < 2;
    const isScenario = isTitled || (kind !== 'heading' && (isListed || GIVEN.test(text)));
    const isOther = definitionIn(text) || (isLabel && NO_SCENARIOS.test(text));
    if (isScenario && !isOther) scenarios.push([block, ...under]);
    if (isScenario || isOther) skipTo = under.at(-1)?.line ?? line;
  }
  return scenarios;
}

/** Scenarios have no ids, so the second of story 1 is called US1-AS2. Early versions of Spec Kit have no stories. */
function storiesAndScenarios(blocks: MarkdownBlock[], file: string) {
  const itemsOf = (prefix: string, scenarios: MarkdownBlock[][]): SpecItem[] =>
    scenarios.map((parts, at) => ({
      id: `${prefix}AS${at + 1}`,
      text: textOf(parts),
      file,
      line: parts[0]?.line ?? 1,
    }));
  const found = storiesIn(blocks);
  const stories = found.map(({ id, block: { text, line }, section }) => {
    return { id, text, file, line, scenarios: itemsOf(`${id}-`, scenariosIn(section, true)) };
  });
  const inStories = new Set(found.flatMap(({ section }) => section));
  const loose = scenariosIn(
    blocks.filter((block) => !inStories.has(block)),
    false,
  );
  return { stories, scenarios: [...stories.flatMap(({ scenarios }) => scenarios), ...itemsOf('', loose)] };
}

/** `FR-001`, `test_fr_001_sums` and `TestFR1Sums` all have the words "fr 1". */
const keyOf = (text: string) =>
  ` ${(text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*(?:[a-z](?![a-z]))?/g) ?? []).map((word) => word.toLowerCase().replace(/^0+(?=\d)/, '')).join(' ')} `;

const CITED_STORY = / (?:us|user story) (\d+[a-z]?)(?:(?:\.| (?:as|ac|s|(?:acceptance )?scenario) )(\d+))?(?= )/g;

export function readSpecKit(text: string, file: string): ParsedSpec {
  const blocks = parseMarkdownBlocks(
    text,
    (line) => (/^\S+ ?[:：]/.test(line) && (!!definitionIn(line) || SCENARIOS.test(line))) || SCENARIOS.test(line),
  );
  const items = numberedItems(blocks, file);
  const outcomes = items.filter(({ id }) => id.startsWith('SC'));
  const required = items.filter(({ id }) => !id.startsWith('SC'));
  const { stories, scenarios } = storiesAndScenarios(blocks, file);
  const keys = items.map(({ id }) => ({ id, key: keyOf(id) }));
  const idsIn = (label: string) => {
    const words = keyOf(label);
    const cited = [...words.matchAll(CITED_STORY)];
    // A test of one scenario is often in a suite that names the whole story.
    const single = cited.flatMap(([, story, number]) => (number ? `US${story}-AS${number}` : []));
    const isCited = (id: string) =>
      single.length
        ? single.includes(id)
        : cited.some(([, story]) => id.startsWith(`US${story}-`)) || words.includes(keyOf(id));
    return [...keys.filter(({ key }) => words.includes(key)), ...scenarios.filter(({ id }) => isCited(id))].map(
      ({ id }) => id,
    );
  };

  const scenario = '`1. **Given** <state>, **When** <action>, **Then** <result>`';
  const untold = stories.filter((story) => !story.scenarios.length);
  const brokenLinks = [
    ...(required.length ? [] : [noRequirement(file, '`- **FR-001**: System MUST <capability>`')]),
    ...untold.map((story) => faultAt(story, 'link', `${story.id} has no acceptance scenario.`, `add ${scenario}`)),
    ...(scenarios.length || stories.length
      ? []
      : [
          faultAt(
            { file, line: 1 },
            'link',
            'The spec has no acceptance scenario.',
            `add a user story with ${scenario}`,
          ),
        ]),
  ];
  const idsOf = (all: SpecItem[]) => all.map(({ id }) => id);
  return {
    form: 'Spec Kit',
    requirements: required.map((item) => ({ ...item, criteria: [] })),
    criteria: [...scenarios, ...outcomes],
    brokenLinks,
    findings: [...repeatedIds([...items, ...stories]), ...emptyItems(items), ...repeatedWording(required)],
    citing: {
      idsIn,
      // Spec Kit does not link requirements to scenarios, so a project tests by the one or by the other.
      needed(cited) {
        const isCited = ({ id }: SpecItem) => cited.has(id);
        return idsOf(scenarios.some(isCited) && !required.some(isCited) ? scenarios : required);
      },
      advice: (id) => `${id} in its name`,
    },
  };
}
