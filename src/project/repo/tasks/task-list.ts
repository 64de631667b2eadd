import { BadInput } from '../../../shared/errors.ts';
import { decodeUtf8 } from '../../../shared/files.ts';
import { sha256 } from '../../../shared/hash.ts';
import { getOrCompute } from '../../../shared/lazy.ts';
import { parseMarkdown } from '../../../shared/parsing/markdown.ts';
import { malformedTaskId, parseDependencies, parseTaskLine, type TaskLine, type TaskState } from './task-line.ts';

export interface Task {
  /** As written or, without `hasExplicitId`, a hash of the title, so that it survives ticking and reordering. */
  id: string;
  hasExplicitId: boolean;
  title: string;
  state: TaskState;
  /** Kiro's `- [ ]*`. */
  optional: boolean;
  /** From 1. */
  line: number;
  parent?: string;
  /** An id that the list lacks is kept as written. */
  dependsOn: string[];
  /** The byte offsets of what is between the checkbox's brackets. */
  checkbox: { start: number; end: number };
}

/** `place` starts the message: the list's path, with a line number where the problem does not give one. */
export class InvalidTaskList extends BadInput {
  constructor(
    place: string,
    readonly problem: string,
    readonly line = 1,
  ) {
    super(`${place} ${problem}`);
  }
}

const invalidLine = (path: string, line: number, problem: string) =>
  new InvalidTaskList(`${path}:${line}:`, problem, line);

const MAX_TASKS = 50_000;
const MAX_LINES = 500_000;
/** With ranges such as `T1-T900`, the number of dependencies could grow with the square of the number of tasks. */
const MAX_LINKS = 1_000_000;
const TOO_MANY_LINKS = 'The list exceeds the limit of 1,000,000 dependencies. Name only direct ones.';
const LINE_END = /\r\n?|\n/g;

/** Ids match in any letter case. */
const keyOf = (id: string) => id.toUpperCase();

const isTaskLine = (line: string) => parseTaskLine(line) !== undefined;

const indentOf = (line: string) => (/^[\s>]*/.exec(line)?.[0] ?? '').replaceAll('\t', '    ').length;

/** The checkboxes of a Markdown file, in order. To tick one later, pass the file's bytes. */
export function parseTaskList(content: string | Buffer, path = 'the task list'): Task[] {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  if (bytes.includes(0)) throw new InvalidTaskList(path, 'is UTF-16 or binary. Save it as UTF-8.');
  const source = decodeUtf8(bytes).split(LINE_END, MAX_LINES + 2);
  if (source.length > MAX_LINES + 1) throw new InvalidTaskList(path, 'is over the limit of 500,000 lines. Split it.');
  const { lines, linesWithBlankedComments, unclosed, doubtfulFences } = parseMarkdown(source);
  if (unclosed && source.slice(unclosed.index + 1).some(isTaskLine)) {
    throw invalidLine(path, unclosed.index + 1, `This ${unclosed.what} hides the tasks after it. Close it.`);
  }
  for (const { start, end, cause } of doubtfulFences) {
    const hidden = source.slice(start, end).findIndex(isTaskLine);
    if (hidden < 0) continue;
    const next = 'Close it or, if it holds another fence, give it more backticks than that one.';
    throw invalidLine(path, cause + 1, `This code fence hides the task on line ${start + hidden + 1}. ${next}`);
  }

  const taskLines = parseTaskLines(lines);
  const boxAt = boxFinder(bytes, source, linesWithBlankedComments);
  const tasks = new Map<string, Task>();
  const texts: [Task, string][] = [];
  const repeats = new Map<string, number>();
  const ancestors: { task: Task; indent: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const indent = indentOf(line);
    while ((ancestors.at(-1)?.indent ?? -1) >= indent) ancestors.pop();
    const enclosing = ancestors.at(-1)?.task;
    const found = taskLines[index];
    if (!found && enclosing) texts.push([enclosing, line]);
    if (!found || !(found.id ?? found.title)) continue;

    const id = found.id ?? idFrom(found.title, repeats);
    const duplicate = tasks.get(keyOf(id));
    if (duplicate) {
      const problem = `Lines ${duplicate.line} and ${index + 1} both have the id ${id}. Change one.`;
      throw new InvalidTaskList(`${path}:`, problem, index + 1);
    }
    if (tasks.size === MAX_TASKS)
      throw new InvalidTaskList(path, 'holds more than the limit of 50,000 tasks. Split it.');
    // Kiro does not indent subtask 1.1 under task 1, so the id also tells the parent.
    const parent = (enclosing ?? tasks.get(keyOf(id).replace(/\.\w+$/, '')))?.id;
    const { title, state, optional } = found;
    const hasExplicitId = found.id !== undefined;
    const checkbox = boxAt(index);
    const task = { id, hasExplicitId, title, state, optional, line: index + 1, parent, dependsOn: [], checkbox };
    tasks.set(keyOf(id), task);
    texts.push([task, title]);
    ancestors.push({ task, indent });
  }

  rejectMalformedTasks(lines, tasks, path);
  return addDependencies([...tasks.values()], texts, path);
}

/**
 * In "2.0 release notes" the number is a version. One that ends in .0 is an id only with its .1 indented below it.
 * Another is an id unless it stands alone among tasks that are not numbered.
 */
function parseTaskLines(lines: string[]): (TaskLine | undefined)[] {
  const parsed = lines.map((line) => parseTaskLine(line));
  const tasks = parsed.flatMap((task, index) => (task ? { id: task.id ?? '', index, line: lines[index] ?? '' } : []));
  const groupOf = (id: string) => /^\d+/.exec(id)?.[0];
  const groups = new Map<string | undefined, Set<string>>();
  for (const { id } of tasks) if (!id.endsWith('.0')) getOrCompute(groups, groupOf(id), () => new Set()).add(id);
  for (const [at, { id, index, line }] of tasks.entries()) {
    if (!/^\d+\./.test(id) || /\btask\s\d/i.test(line)) continue;
    const next = tasks[at + 1];
    const hasSiblings = (groups.get(groupOf(id))?.size ?? 0) > 1;
    const isId = id.endsWith('.0')
      ? next?.id === id.replace(/0$/, '1') && (indentOf(next.line) > indentOf(line) || hasSiblings)
      : id.endsWith('.1') || hasSiblings || !groups.has(undefined);
    if (!isId) parsed[index] = parseTaskLine(line, { withId: false });
  }
  return parsed;
}

function idFrom(title: string, repeats: Map<string, number>): string {
  const id = `t-${sha256(title.normalize().toLowerCase()).slice(0, 8)}`;
  const count = (repeats.get(id) ?? 0) + 1;
  repeats.set(id, count);
  return count === 1 ? id : `${id}-${count}`;
}

/** Locates a line's checkbox in bytes, skipping brackets in comments. In Latin-1, character offsets are byte offsets. */
function boxFinder(bytes: Buffer, source: string[], blanked: ReadonlyMap<number, string>) {
  const raw = bytes.toString('latin1');
  const starts = [0, ...Array.from(raw.matchAll(LINE_END), (end) => end.index + end[0].length)];
  function find(bracket: string, lineIndex: number): number {
    const before = source[lineIndex]?.slice(0, blanked.get(lineIndex)?.indexOf(bracket) ?? 0) ?? '';
    let at = (starts[lineIndex] ?? 0) - 1;
    for (const _ of before.split(bracket)) at = raw.indexOf(bracket, at + 1);
    return at;
  }
  return (lineIndex: number): Task['checkbox'] => {
    const end = find(']', lineIndex);
    return { start: find('[', lineIndex) + 1, end: raw[end - 1] === '\\' ? end - 1 : end };
  };
}

function rejectMalformedTasks(lines: string[], tasks: ReadonlyMap<string, Task>, path: string): void {
  const taken = new Set([...tasks.values()].map(({ line }) => line));
  for (const [index, line] of lines.entries()) {
    const id = taken.has(index + 1) ? undefined : malformedTaskId(line);
    if (!id || tasks.has(id)) continue;
    throw invalidLine(path, index + 1, `${id} looks like a task, but cannot be read. Write \`- [ ] ${id} Text\`.`);
  }
}

function addDependencies(tasks: Task[], texts: [Task, string][], path: string): Task[] {
  const positions = new Map(tasks.map(({ id }, position) => [keyOf(id), position]));
  let links = 0;
  for (const [task, text] of texts) {
    let previous: number | undefined;
    for (const { id, closesRange } of parseDependencies(text)) {
      const position = positions.get(keyOf(id));
      if (position === undefined) {
        // "Depends on 3 services" names no task.
        if (/^\D/.test(id)) task.dependsOn.push(id);
      } else {
        const first = closesRange && previous !== undefined ? Math.min(previous, position) : position;
        links += position + 1 - first;
        if (links > MAX_LINKS) throw invalidLine(path, task.line, TOO_MANY_LINKS);
        for (const needed of tasks.slice(first, position + 1)) if (needed !== task) task.dependsOn.push(needed.id);
      }
      previous = position;
    }
  }
  for (const task of tasks) task.dependsOn = [...new Set(task.dependsOn)];
  return tasks;
}

/** The open tasks among `tasks` that `parent` needs, at any depth. A tick on a parent does not finish them. */
export function openSubtasks(tasks: readonly Task[], parent: string): Task[] {
  const family = new Set([parent]);
  const required = tasks.filter((task) => !task.optional && family.has(task.parent ?? '') && family.add(task.id));
  return required.filter(({ state }) => state !== 'done');
}

/** The required tasks that are not done, without those that are part of another such task. */
export function outermostOpenTasks(tasks: readonly Task[]): Task[] {
  const covered = new Set<string | undefined>();
  return tasks.filter(({ id, parent, state, optional }) => {
    const isCovered = optional || covered.has(parent);
    if (isCovered || state !== 'done') covered.add(id);
    return !isCovered && state !== 'done';
  });
}
