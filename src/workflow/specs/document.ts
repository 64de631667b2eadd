// The requirements and criteria of a spec, and the links between them.
import { isNestedUnder, type MarkdownBlock, parseMarkdownBlocks } from '../../shared/parsing/markdown-blocks.ts';
import { isRequirementId, SPEC_ID_PATTERN, specIdsIn, withoutSpecIds } from './ids.ts';

export interface SpecEntry {
  id: string;
  line: number;
  /** What follows the id, then each statement beneath it. A table's cells are one part each. */
  parts: string[];
  /** Ids of the other kind, whichever side names the link. */
  links: string[];
}

export interface SpecDocument {
  /** In order, duplicates too. */
  entries: SpecEntry[];
  /** The statements that belong to no entry, each with the heading above it. */
  unattachedBlocks: (MarkdownBlock & { section: string })[];
}

const LEADING_ID = new RegExp(
  String.raw`^(?:(?:requirement|criterion|scenario):? |\d+(?:\.\d+)*\.? (?:\| )?)?[\x60[(]?(${SPEC_ID_PATTERN})[\x60\])]?(.*)`,
  'iu',
);
/** The words that can stand around a link. */
const LINKING = /\b(?:covers?|verifie[sd]|for|by|see|and|implements|satisfies|traces to|requirements?|refs?)\b/gi;
const CROSS_REFERENCE = /trace|coverage|mapping|matrix|out of scope|non-goals?|open questions|change ?log|history/i;

const hasWords = (text: string) => /[\p{L}\p{N}]/u.test(withoutSpecIds(text).replace(LINKING, ''));

/** "REQ-001 is deferred" and "REQ-001, REQ-002" speak of an id. They do not define it. */
function definitionIn(text: string): { id: string; rest: string } | undefined {
  const [, written, rest = ''] = LEADING_ID.exec(text) ?? [];
  const runsOn = /^(?:[,;'’]|\.?$| \p{Ll})/u.test(rest) && !/^$|\bshall\b|^ (?:given|when)\b/.test(rest);
  return written && !runsOn ? { id: specIdsIn(written)[0] as string, rest } : undefined;
}

/** A wrapped sentence may happen to put an id first on a line. */
function opensEntry(line: string, above: string): boolean {
  const { rest } = definitionIn(line) ?? {};
  const isMidSentence = /(?:[,(]|\b(?:and|by|in|of|see|covers))$/i.test(above);
  return rest !== undefined && !isMidSentence && !/^[^(]*\)\W*$/.test(line);
}

/** Less a link that leads or trails it, as in `AC-001 (REQ-001): …`. */
const wording = (part: string): string =>
  part
    .replace(/[([][^()[\]]*[)\]]/g, (aside) => (specIdsIn(aside).length && !hasWords(aside) ? '' : aside))
    .replace(/^[\s:.–—→-]+/, '')
    .trim();

function entryAt(block: MarkdownBlock): SpecEntry | undefined {
  const found = definitionIn(block.text);
  if (!found) return undefined;
  const parts = block.kind === 'row' ? found.rest.split(/(?<!\\)\|/) : [found.rest];
  // In `| REQ-001 | AC-001 | Given … |` the requirement is only the link.
  const [criterion, another] = block.kind === 'row' && !hasWords(parts[1] ?? '') ? specIdsIn(parts[1] ?? '') : [];
  const isCriterion = criterion && !another && !isRequirementId(criterion) && !/\bshall\b/i.test(found.rest);
  return { id: isCriterion ? criterion : found.id, line: block.line, parts, links: specIdsIn(block.text) };
}

export function parseSpecDocument(text: string): SpecDocument {
  const blocks = parseMarkdownBlocks(text, opensEntry);
  const title = blocks.find(({ kind, depth }) => kind === 'heading' && depth === 1);
  const entries: SpecEntry[] = [];
  const loose: SpecDocument['unattachedBlocks'] = [];
  const pairings: string[][] = [];
  const owners: { block: MarkdownBlock; entry: SpecEntry }[] = [];
  const holders = new Map<SpecEntry, string>();
  const defined = new Set<string | undefined>();
  let section = '';
  for (const [at, block] of blocks.entries()) {
    while (owners.length && !isNestedUnder((owners.at(-1) as { block: MarkdownBlock }).block, block)) owners.pop();
    const owner = owners.at(-1)?.entry;
    const entry = entryAt(block);
    if (block.kind === 'heading' && !entry && !owner && block !== title) section = block.text;
    const next = blocks[at + 1];
    const isBare = !hasWords(block.text) && !(next && isNestedUnder(block, next));
    const isOnlyLink = entry && isBare && (entry.links.length > 1 ? block.kind === 'row' : owner);
    const isKnown = CROSS_REFERENCE.test(section) && defined.has(entry?.id);
    if (entry && !isOnlyLink && !isKnown) {
      entries.push(entry);
      defined.add(entry.id);
      owners.push({ block, entry });
      if (owner) holders.set(entry, owner.id);
    } else if (owner) {
      owner.parts.push(block.text);
      owner.links.push(...specIdsIn(block.text));
    } else {
      if (entry) pairings.push(entry.links);
      loose.push({ ...block, section });
    }
  }

  const links = entries.flatMap((entry) => {
    const named = entry.links.filter((id) => isRequirementId(id) !== isRequirementId(entry.id));
    return (named.length ? named : [holders.get(entry) ?? []].flat()).map((id) => [entry.id, id]);
  });
  const partners = partnersIn([...links, ...pairings]);
  for (const entry of entries) entry.links = [...(partners.get(entry.id) ?? [])].sort();
  return { entries, unattachedBlocks: loose };
}

/** For each id, those of the other kind that share a group with it. */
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
export const statementsOf = ({ parts }: SpecEntry): string[] => parts.filter(hasWords).map(wording);
