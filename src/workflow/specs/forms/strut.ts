// strut's own form: EARS requirements such as REQ-001, and criteria such as AC-001 that name them.

import { parseMarkdownBlocks } from '../../../shared/parsing/markdown-blocks.ts';
import { parseSpecDocument, type SpecDocument, type SpecEntry, statementsOf } from '../document.ts';
import { earsViolation } from '../ears.ts';
import { finding, inFile, type LineFinding } from '../finding.ts';
import { isRequirementId, specIdsIn } from '../ids.ts';
import { repeatedWording } from './faults.ts';
import type { ParsedSpec } from './form.ts';

type EntriesById = Map<string, SpecEntry>;

const EXAMPLE = '`- REQ-001: When <trigger>, the <system> shall <response>.`';
const criterionFor = (id: string) => `\`- AC-NNN (${id}): Given <state>, when <action>, then <result>.\``;
const EARS_ADVICE =
  'write `The <system> shall <response>`, alone or after `When <trigger>,`, `While <state>,`, `Where <feature>,` or `If <fault>, then`';
const BAD_ID = /^[`[(]?((?:REQ|AC)[-_ ][\w.-]*\w)/;

function* unknownIds(text: string, line: number, known: EntriesById): Generator<LineFinding> {
  for (const id of specIdsIn(text))
    if (!known.has(id)) yield finding(line, 'link', `The spec does not define ${id}.`, 'correct the id, or define it');
}

function* checkEntry(entry: SpecEntry, known: EntriesById): Generator<LineFinding> {
  const { id, line, parts } = entry;
  const first = known.get(id);
  if (first !== entry)
    yield finding(line, 'duplicate', `${id} is already defined on line ${first?.line}.`, 'give this one a new number');
  const statements = statementsOf(entry);
  const violation = isRequirementId(id) && earsViolation(statements);
  if (!statements.length) yield finding(line, 'empty', `${id} has no text.`, 'write it, or remove it');
  else if (violation) yield finding(line, 'ears', `${id} ${violation}.`, EARS_ADVICE);
  yield* unknownIds(parts.join(' '), line, known);
}

function* missingLinks(entries: SpecEntry[]): Generator<LineFinding> {
  const ids = new Set(entries.map(({ id }) => id));
  if (![...ids].some(isRequirementId))
    yield finding(1, 'empty', 'The spec has no requirement with an id.', `add one, such as ${EXAMPLE}`);
  const unlinked = entries.filter(({ links }) => !links.some((other) => ids.has(other)));
  for (const { id, line } of unlinked.filter((entry) => isRequirementId(entry.id)))
    yield finding(line, 'link', `${id} has no acceptance criterion.`, `add ${criterionFor(id)}`);
  for (const { id, line } of unlinked.filter((entry) => !isRequirementId(entry.id)))
    yield finding(line, 'link', `${id} is linked to no requirement.`, `name it, as in \`${id} (REQ-001): …\``);
}

/** A statement with no id, or with one that cannot be read, would never be traced. */
function* checkUnattached(block: SpecDocument['unattachedBlocks'][number]): Generator<LineFinding> {
  const { kind, text, line, section } = block;
  const bad = BAD_ID.exec(text)?.[1];
  if (bad && /\d/.test(bad) && !specIdsIn(bad).length)
    yield finding(line, 'id', `${bad} is not a valid id.`, 'number it as in REQ-001 or AC-001');
  else if (/requirement/i.test(section) && kind !== 'heading' && /\bshall\b/i.test(text.replace(/["`]shall/gi, '')))
    yield finding(line, 'id', 'This requirement has no id.', `begin it with one, as in ${EXAMPLE}`);
  else if (/acceptance/i.test(section) && kind === 'item' && !/^\W*(?:AC|REQ)/.test(text))
    yield finding(line, 'id', 'This criterion has no id.', `begin it with one, as in ${criterionFor('REQ-001')}`);
}

function* checkSpec({ entries, unattachedBlocks }: SpecDocument, known: EntriesById): Generator<LineFinding> {
  for (const entry of entries) yield* checkEntry(entry, known);
  for (const block of unattachedBlocks) {
    yield* checkUnattached(block);
    if (block.kind === 'row') yield* unknownIds(block.text, block.line, known);
  }
}

/** If a task list names any spec id, it must name every criterion, or that criterion's requirement. */
function* checkTaskCoverage(text: string, known: EntriesById): Generator<LineFinding> {
  const blocks = parseMarkdownBlocks(text);
  for (const block of blocks) yield* unknownIds(block.text, block.line, known);
  const named = new Set(blocks.flatMap((block) => specIdsIn(block.text)));
  for (const { id, links } of named.size ? known.values() : [])
    if (!isRequirementId(id) && ![id, ...links].some((it) => named.has(it)))
      yield finding(1, 'tasks', `No task names ${id}.`, 'name it in the task that meets it');
}

export function readStrutSpec(text: string, file: string): ParsedSpec {
  const document = parseSpecDocument(text);
  const { entries } = document;
  const known = new Map([...entries].reverse().map((entry) => [entry.id, entry]));
  const itemOf = (entry: SpecEntry) => ({ id: entry.id, text: statementsOf(entry).join(' '), file, line: entry.line });
  const defined = entries.filter((entry) => known.get(entry.id) === entry);
  return {
    form: 'strut',
    requirements: defined
      .filter(({ id }) => isRequirementId(id))
      .map((entry) => ({ ...itemOf(entry), criteria: entry.links.filter((id) => known.has(id)) })),
    criteria: defined.filter(({ id }) => !isRequirementId(id)).map(itemOf),
    findings: [...inFile(file, [...checkSpec(document, known)]), ...repeatedWording(entries.map(itemOf))],
    brokenLinks: [...missingLinks(entries)].map((it) => ({ file, ...it })),
    checkTasks: (tasks) => checkTaskCoverage(tasks, known),
  };
}
