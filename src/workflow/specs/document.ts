// Parses a spec into its requirements and acceptance criteria, and the links between them.
import { isNestedUnder, type MarkdownBlock, parseMarkdownBlocks } from '../../shared/parsing/markdown-blocks.ts';
import { isRequirementId, SPEC_ID_PATTERN, specIdsIn, withoutSpecIds } from './ids.ts';

/** A requirement (REQ-001) or an acceptance criterion (AC-001). */
export interface SpecEntry {
  id: string;
  line: number;
  /** What follows the id, then each statement beneath it. A table's cells are one part each. */
  parts: string[];
  /** A requirement's criteria, or a criterion's requirements, whichever of the two states the link. */
  links: string[];
}

export interface SpecDocument {
  /** In document order, including those with a duplicate id. */
  entries: SpecEntry[];
  /** The statements that belong to no entry, each with the heading above it. */
  unattachedBlocks: (MarkdownBlock & { section: string })[];
}

const LEADING_ID = new RegExp(
  String.raw`^(?:(?:requirement|criterion|scenario):? |\d+(?:\.\d+)*\.? (?:\| )?)?[\x60[(]?(${SPEC_ID_PATTERN})[\x60\])]?(.*)`,
  'iu',
);
/** Words that only introduce a link, as in "covers REQ-001". */
const LINK_WORDS = /\b(?:covers?|verifie[sd]|for|by|see|and|implements|satisfies|traces to|requirements?|refs?)\b/gi;
const CROSS_REFERENCE = /trace|coverage|mapping|matrix|out of scope|non-goals?|open questions|change ?log|history/i;

/** A code span counts as a word, even if it holds only punctuation. */
const WORD = /[\p{L}\p{N}]|(?<!`)`[^`]+`(?!`)/u;

const hasWords = (text: string) => WORD.test(withoutSpecIds(text).replace(LINK_WORDS, ''));

/** Without the punctuation that follows an id. The first character of `-5`, `--force` or `.env` is not that. */
export const withoutSeparator = (text: string): string =>
  text.replace(/^(?:[\s:：|–—→]|[.-]+(?=[\s:\p{Lu}]|$))+/u, '').trim();

/** The id that `text` defines. "REQ-001 is deferred" and "REQ-001, REQ-002" only mention ids. */
function definitionIn(text: string): { id: string; rest: string } | undefined {
  const [, written, rest = ''] = LEADING_ID.exec(text) ?? [];
  const isMention = /^(?:[,;'’]|\.?$| \p{Ll})/u.test(rest) && !/^$|\bshall\b|^ (?:given|when)\b/.test(rest);
  return written && !isMention ? { id: specIdsIn(written)[0] as string, rest } : undefined;
}

/** Whether a line starts a new entry, and is not a wrapped sentence that happens to have an id first on a line. */
function opensEntry(line: string, above: string): boolean {
  const { rest } = definitionIn(line) ?? {};
  const isMidSentence = /(?:[,(]|\b(?:and|by|in|of|see|covers))$/i.test(above);
  return rest !== undefined && !isMidSentence && !/^[^(]*\)\W*$/.test(line);
}

/** The text without bracketed links, as in `AC-001 (REQ-001): …`, and without leading punctuation. */
const withoutLinks = (part: string): string =>
  withoutSeparator(
    part.replace(/[([][^()[\]]*[)\]]/g, (bracketed) =>
      specIdsIn(bracketed).length && !hasWords(bracketed) ? '' : bracketed,
    ),
  );

function entryAt(block: MarkdownBlock): SpecEntry | undefined {
  const found = definitionIn(block.text);
  if (!found) return undefined;
  const parts =
    block.kind === 'row' ? found.rest.split(/(?<!\\)\|/).map((cell) => cell.replaceAll('\\|', '|')) : [found.rest];
  // In `| REQ-001 | AC-001 | Given … |` the requirement is only the link.
  const [criterion, another] = block.kind === 'row' && !hasWords(parts[1] ?? '') ? specIdsIn(parts[1] ?? '') : [];
  const isCriterion = criterion && !another && !isRequirementId(criterion) && !/\bshall\b/i.test(found.rest);
  return { id: isCriterion ? criterion : found.id, line: block.line, parts, links: specIdsIn(block.text) };
}

export function parseSpecDocument(text: string): SpecDocument {
  const blocks = parseMarkdownBlocks(text, opensEntry);
  const title = blocks.find(({ kind, depth }) => kind === 'heading' && depth === 1);
  const entries: SpecEntry[] = [];
  const unattachedBlocks: SpecDocument['unattachedBlocks'] = [];
  const tableLinks: string[][] = [];
  const enclosing: { block: MarkdownBlock; entry: SpecEntry }[] = [];
  const parentIds = new Map<SpecEntry, string>();
  const defined = new Set<string | undefined>();
  let section = '';
  for (const [at, block] of blocks.entries()) {
    while (enclosing.length && !isNestedUnder((enclosing.at(-1) as { block: MarkdownBlock }).block, block))
      enclosing.pop();
    const parent = enclosing.at(-1)?.entry;
    const entry = entryAt(block);
    if (block.kind === 'heading' && !entry && !parent && block !== title) section = block.text;
    const next = blocks[at + 1];
    const isBare = !hasWords(block.text) && !(next && isNestedUnder(block, next));
    const isOnlyLink = entry && isBare && (entry.links.length > 1 ? block.kind === 'row' : parent);
    const isCrossReference = CROSS_REFERENCE.test(section) && defined.has(entry?.id);
    if (entry && !isOnlyLink && !isCrossReference) {
      entries.push(entry);
      defined.add(entry.id);
      enclosing.push({ block, entry });
      if (parent) parentIds.set(entry, parent.id);
    } else if (parent) {
      parent.parts.push(block.text);
      parent.links.push(...specIdsIn(block.text));
    } else {
      if (entry) tableLinks.push(entry.links);
      unattachedBlocks.push({ ...block, section });
    }
  }

  const links = entries.flatMap((entry) => {
    const named = entry.links.filter((id) => isRequirementId(id) !== isRequirementId(entry.id));
    return (named.length ? named : [parentIds.get(entry) ?? []].flat()).map((id) => [entry.id, id]);
  });
  const partners = partnersIn([...links, ...tableLinks]);
  for (const entry of entries) entry.links = [...(partners.get(entry.id) ?? [])].sort();
  return { entries, unattachedBlocks };
}

/** For each id, the ids of the other kind (requirement or criterion) that appear in a group with it. */
function partnersIn(groups: string[][]): Map<string, Set<string>> {
  const partners = new Map<string, Set<string>>();
  for (const group of groups)
    for (const id of group)
      for (const other of group)
        if (isRequirementId(id) !== isRequirementId(other))
          partners.set(id, (partners.get(id) ?? new Set()).add(other));
  return partners;
}

/** An entry's own words, without its links. */
export const statementsOf = ({ parts }: SpecEntry): string[] => parts.filter(hasWords).map(withoutLinks);
