import type { Project } from '../../project/project.ts';
import { parseTaskList } from '../../project/repo/tasks/task-list.ts';
import { BadInput } from '../../shared/errors.ts';
import { parseMarkdownBlocks } from '../../shared/parsing/markdown-blocks.ts';
import { parseSpecDocument, type SpecDocument, type SpecEntry, statementsOf } from './document.ts';
import { earsViolation } from './ears.ts';
import type { SpecFinding } from './finding.ts';
import { isRequirementId, specIdsIn } from './ids.ts';
import { readSpecFile, taskFileOf } from './spec-files.ts';
import { findUnfinishedText } from './unfinished-text.ts';

export interface SpecLintResult {
  ok: boolean;
  spec: string;
  requirements: number;
  criteria: number;
  findings: SpecFinding[];
}

type Found = Omit<SpecFinding, 'file'>;

const found = (line: number, rule: SpecFinding['rule'], problem: string, next: string): Found => ({
  line,
  rule,
  problem,
  next,
});

const A_REQUIREMENT = '`- REQ-001: When <trigger>, the <system> shall <response>.`';
const criterionFor = (id: string) => `\`- AC-NNN (${id}): Given <state>, when <action>, then <result>.\``;
const EARS =
  'write `The <system> shall <response>`, alone or after `When <trigger>,`, `While <state>,`, `Where <feature>,` or `If <fault>, then`';
const BAD_ID = /^[`[(]?((?:REQ|AC)[-_ ][\w.-]*\w)/;

function* unknownIds(text: string, line: number, known: Map<string, SpecEntry>): Generator<Found> {
  for (const id of specIdsIn(text))
    if (!known.has(id)) yield found(line, 'link', `The spec does not define ${id}.`, 'correct the id, or define it');
}

function* entryFaults(entry: SpecEntry, known: Map<string, SpecEntry>): Generator<Found> {
  const { id, line, links, parts } = entry;
  const first = known.get(id);
  if (first !== entry)
    yield found(line, 'duplicate', `${id} is already defined on line ${first?.line}.`, 'give this one a new number');
  const statements = statementsOf(entry);
  const fault = isRequirementId(id) && earsViolation(statements);
  if (!statements.length) yield found(line, 'empty', `${id} has no text.`, 'write it, or remove it');
  else if (fault) yield found(line, 'ears', `${id} ${fault}.`, EARS);
  yield* unknownIds(parts.join(' '), line, known);
  if (links.some((other) => known.has(other))) return;
  yield isRequirementId(id)
    ? found(line, 'link', `${id} has no acceptance criterion.`, `add ${criterionFor(id)}`)
    : found(line, 'link', `${id} is linked to no requirement.`, `name it, as in \`${id} (REQ-001): …\``);
}

function* repeatedWording(entries: SpecEntry[]): Generator<Found> {
  const seen = new Map<string, string>();
  for (const entry of entries) {
    const words = statementsOf(entry).join(' ').toLowerCase().replace(/ ?\.$/, '');
    const twin = seen.get(words) ?? entry.id;
    if (words && twin !== entry.id)
      yield found(entry.line, 'duplicate', `${entry.id} says the same as ${twin}.`, 'remove one, and move its links');
    seen.set(words, twin);
  }
}

/** A statement with no id, or with one that cannot be read, would never be traced. */
function* looseFaults({ kind, text, line, section }: SpecDocument['unattachedBlocks'][number]): Generator<Found> {
  const bad = BAD_ID.exec(text)?.[1];
  if (bad && /\d/.test(bad) && !specIdsIn(bad).length)
    yield found(line, 'id', `${bad} is no id.`, 'number it as in REQ-001 or AC-001');
  else if (/requirement/i.test(section) && kind !== 'heading' && /\bshall\b/i.test(text.replace(/["`]shall/gi, '')))
    yield found(line, 'id', 'This requirement has no id.', `begin it with one, as in ${A_REQUIREMENT}`);
  else if (/acceptance/i.test(section) && kind === 'item' && !/^\W*(?:AC|REQ)/.test(text))
    yield found(line, 'id', 'This criterion has no id.', `begin it with one, as in ${criterionFor('REQ-001')}`);
}

function* specFaults(
  { entries, unattachedBlocks: loose }: SpecDocument,
  known: Map<string, SpecEntry>,
): Generator<Found> {
  if (!entries.some(({ id }) => isRequirementId(id)))
    yield found(1, 'empty', 'The spec has no requirement with an id.', `add one, such as ${A_REQUIREMENT}`);
  for (const entry of entries) yield* entryFaults(entry, known);
  yield* repeatedWording(entries);
  for (const block of loose) {
    yield* looseFaults(block);
    if (block.kind === 'row') yield* unknownIds(block.text, block.line, known);
  }
}

function* listFaults(text: string, file: string): Generator<Found> {
  try {
    const tasks = parseTaskList(text, file);
    const ids = new Set(tasks.map(({ id }) => id));
    for (const { id, line, dependsOn } of tasks)
      for (const other of dependsOn.filter((it) => !ids.has(it) && !specIdsIn(it).length))
        yield found(line, 'tasks', `${id} depends on ${other}, which the list lacks.`, 'correct the id');
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const message = error.message.slice(file.length);
    const line = Number(/^:(?: Lines \d+ and )?(\d+)/.exec(message)?.[1] ?? 1);
    yield found(line, 'tasks', message.replace(/^(:\d*)* /, ''), 'mend the list');
  }
}

/** A list that names criteria at all has to name each of them, or its requirement. */
function* taskFaults(text: string, known: Map<string, SpecEntry>): Generator<Found> {
  const blocks = parseMarkdownBlocks(text);
  for (const block of blocks) yield* unknownIds(block.text, block.line, known);
  const named = new Set(blocks.flatMap((block) => specIdsIn(block.text)));
  for (const { id, links } of named.size ? known.values() : [])
    if (!isRequirementId(id) && ![id, ...links].some((it) => named.has(it)))
      yield found(1, 'tasks', `No task names ${id}.`, 'name it in the task that meets it');
}

const inFile = (file: string, all: Found[]): SpecFinding[] =>
  all.map((finding) => ({ file, ...finding })).sort((a, b) => a.line - b.line);

/** Checks a spec's main file and its task list. */
export function lintSpec(project: Project, spec: string): SpecLintResult {
  const text = readSpecFile(project, spec);
  const document = parseSpecDocument(text);
  const known = new Map([...document.entries].reverse().map((entry) => [entry.id, entry]));
  const findings = inFile(spec, [...specFaults(document, known), ...findUnfinishedText(text)]);
  const list = taskFileOf(project, spec);
  if (list) {
    const tasks = readSpecFile(project, list);
    findings.push(
      ...inFile(list, [...listFaults(tasks, list), ...taskFaults(tasks, known), ...findUnfinishedText(tasks)]),
    );
  }
  const requirements = [...known.keys()].filter(isRequirementId).length;
  return { ok: !findings.length, spec, requirements, criteria: known.size - requirements, findings };
}
