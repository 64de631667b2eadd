import { BadInput } from '../base/errors.ts';
import { blocksOf } from '../parsing/markdown-blocks.ts';
import type { Project } from '../project/project.ts';
import { readTasks } from '../repo/tasks/task-list.ts';
import { type Entry, readDocument, type SpecDocument, statementsOf } from './document.ts';
import { earsFault } from './ears.ts';
import type { Finding } from './finding.ts';
import { idsIn, isRequirement } from './ids.ts';
import { leftoversIn } from './leftovers.ts';
import { readMarkdown, taskFileOf } from './source.ts';

export interface Lint {
  ok: boolean;
  spec: string;
  requirements: number;
  criteria: number;
  findings: Finding[];
}

type Found = Omit<Finding, 'file'>;

const found = (line: number, rule: Finding['rule'], problem: string, next: string): Found => ({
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

function* unknownIds(text: string, line: number, known: Map<string, Entry>): Generator<Found> {
  for (const id of idsIn(text))
    if (!known.has(id)) yield found(line, 'link', `The spec does not define ${id}.`, 'correct the id, or define it');
}

function* entryFaults(entry: Entry, known: Map<string, Entry>): Generator<Found> {
  const { id, line, links, parts } = entry;
  const first = known.get(id);
  if (first !== entry)
    yield found(line, 'duplicate', `${id} is already defined on line ${first?.line}.`, 'give this one a new number');
  const statements = statementsOf(entry);
  const fault = isRequirement(id) && earsFault(statements);
  if (!statements.length) yield found(line, 'empty', `${id} has no text.`, 'write it, or remove it');
  else if (fault) yield found(line, 'ears', `${id} ${fault}.`, EARS);
  yield* unknownIds(parts.join(' '), line, known);
  if (links.some((other) => known.has(other))) return;
  yield isRequirement(id)
    ? found(line, 'link', `${id} has no acceptance criterion.`, `add ${criterionFor(id)}`)
    : found(line, 'link', `${id} is linked to no requirement.`, `name it, as in \`${id} (REQ-001): …\``);
}

function* repeatedWording(entries: Entry[]): Generator<Found> {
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
function* looseFaults({ kind, text, line, section }: SpecDocument['loose'][number]): Generator<Found> {
  const bad = BAD_ID.exec(text)?.[1];
  if (bad && /\d/.test(bad) && !idsIn(bad).length)
    yield found(line, 'id', `${bad} is no id.`, 'number it as in REQ-001 or AC-001');
  else if (/requirement/i.test(section) && kind !== 'heading' && /\bshall\b/i.test(text.replace(/["`]shall/gi, '')))
    yield found(line, 'id', 'This requirement has no id.', `begin it with one, as in ${A_REQUIREMENT}`);
  else if (/acceptance/i.test(section) && kind === 'item' && !/^\W*(?:AC|REQ)/.test(text))
    yield found(line, 'id', 'This criterion has no id.', `begin it with one, as in ${criterionFor('REQ-001')}`);
}

function* specFaults({ entries, loose }: SpecDocument, known: Map<string, Entry>): Generator<Found> {
  if (!entries.some(({ id }) => isRequirement(id)))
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
    const tasks = readTasks(text, file);
    const ids = new Set(tasks.map(({ id }) => id));
    for (const { id, line, dependsOn } of tasks)
      for (const other of dependsOn.filter((it) => !ids.has(it) && !idsIn(it).length))
        yield found(line, 'tasks', `${id} depends on ${other}, which the list lacks.`, 'correct the id');
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    const message = error.message.slice(file.length);
    const line = Number(/^:(?: Lines \d+ and )?(\d+)/.exec(message)?.[1] ?? 1);
    yield found(line, 'tasks', message.replace(/^(:\d*)* /, ''), 'mend the list');
  }
}

/** A list that names criteria at all has to name each of them, or its requirement. */
function* taskFaults(text: string, known: Map<string, Entry>): Generator<Found> {
  const blocks = blocksOf(text);
  for (const block of blocks) yield* unknownIds(block.text, block.line, known);
  const named = new Set(blocks.flatMap((block) => idsIn(block.text)));
  for (const { id, links } of named.size ? known.values() : [])
    if (!isRequirement(id) && ![id, ...links].some((it) => named.has(it)))
      yield found(1, 'tasks', `No task names ${id}.`, 'name it in the task that meets it');
}

const inFile = (file: string, all: Found[]): Finding[] =>
  all.map((finding) => ({ file, ...finding })).sort((a, b) => a.line - b.line);

/** Checks a spec's main file and its task list. */
export function lintSpec(project: Project, spec: string): Lint {
  const text = readMarkdown(project, spec);
  const document = readDocument(text);
  const known = new Map([...document.entries].reverse().map((entry) => [entry.id, entry]));
  const findings = inFile(spec, [...specFaults(document, known), ...leftoversIn(text)]);
  const list = taskFileOf(project, spec);
  if (list) {
    const tasks = readMarkdown(project, list);
    findings.push(...inFile(list, [...listFaults(tasks, list), ...taskFaults(tasks, known), ...leftoversIn(tasks)]));
  }
  const requirements = [...known.keys()].filter(isRequirement).length;
  return { ok: !findings.length, spec, requirements, criteria: known.size - requirements, findings };
}
