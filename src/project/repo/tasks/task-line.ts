// Parses one line of a task list: its checkbox, its id and its dependencies.

export type TaskState = 'open' | 'started' | 'done';

const STATES: [RegExp, TaskState][] = [
  [/^_?$/, 'open'],
  [/^[-~/>]$/, 'started'],
  [/^[x×✓✔✅☑]\ufe0f?$/iu, 'done'],
];

/** Looser than Markdown, so that `-[ ] a`, `- [] a` and `• [ ] a` are the tasks that they were meant to be. */
const CHECKBOX_PREFIX =
  /^(?:[\s>#*+•◦‣·–—−\\-]|\d{1,9}[.)])*\[(\s{0,4}[^\s[\]]{0,2}\s{0,4})\\?\](?!\([^\s)]*[./#][^\s)]*\))(\\?\*(?=\s))?/;

const NAME_OF_STANDARD = /^(?:UTF|SHA|ISO|RFC|AES|RSA|ES|IEEE|X|H|HTTP|GPT|CVE)-?\d/;
const LETTERED = String.raw`(?:[Tt](?:[Aa][Ss][Kk])?[-_]?\d+(?:-(?:\d+|[A-Za-z](?![\w-])))?|[A-Z][A-Z0-9]{0,9}(?:-[A-Z]{1,9})?-\d+|[A-Z]{1,4}\d{3,})(?:\.\d+)*[a-z]?`;
const NUMBERED = String.raw`\d{1,6}(?:\.\d{1,6})+[a-z]?|\d{1,6}(?=[.):](?:[\s*]|$))`;
const LEADING_ID = new RegExp(
  String.raw`^((?:\[[A-Z]{1,2}\d?\]\s){0,4})[*_~\x60[(]{0,4}(?:[Tt]ask\s(\d+(?:\.\d+)*)|(${LETTERED}|${NUMBERED}))(?![\p{L}\p{N}])[*_~\x60\]).:]*\s*(?:[-–—:]\s+)?`,
  'u',
);

const ANY_BOX = /(?:\[\s?\S?\s?\]|[☐☑☒✅⬜]|\(\s?[ x]\))/i;
const ANY_ID = /\bT-?\d+\b/;

const DEPENDS_ON = /\b(?:depend(?:s|ent|ency|encies)?(?:\s+(?:up)?on)?|deps|blocked\s+by)\b/gi;
const NEXT_ID =
  /((?:[\s*_\x60[\](:,&+/–—-]|\.\.|\b(?:and|tasks?|to|through)\b){0,20})((?:[a-z]{1,10}-|[a-z]{1,4})?\d+(?:\.\d+)*[a-z]?)(?![A-Za-z\d])/iy;
const RANGE = /[-–—]|\.\.|to|through/;

export interface TaskLine {
  state: TaskState;
  optional: boolean;
  id?: string;
  title: string;
}

export function parseTaskLine(line: string, { withId = true } = {}): TaskLine | undefined {
  const [start, mark, star] = CHECKBOX_PREFIX.exec(line) ?? [];
  const state = start && STATES.find(([marks]) => marks.test(mark?.replace('\\', '').trim() ?? ''))?.[1];
  if (!state) return undefined;
  const text = line
    .slice(start.length)
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
  const [lead = '', tags = '', taskNumber, id = taskNumber] = LEADING_ID.exec(text) ?? [];
  const hasId = withId && id && !NAME_OF_STANDARD.test(id);
  const optional = Boolean(star);
  return hasId ? { state, optional, id, title: tags + text.slice(lead.length) } : { state, optional, title: text };
}

/** The task id on a line that did not parse as a task, but has something like a checkbox. */
export const malformedTaskId = (line: string): string | undefined =>
  ANY_BOX.test(line.replace(/`[^`]*`|\[P\]/g, '')) ? ANY_ID.exec(line)?.[0] : undefined;

/** The ids that follow "depends on" and the like. `closesRange` marks the second id of `T010-T014`. */
export function* parseDependencies(text: string): Generator<{ id: string; closesRange: boolean }> {
  for (const { 0: phrase, index } of text.matchAll(DEPENDS_ON)) {
    let at = index + phrase.length;
    for (let isFirst = true; ; isFirst = false) {
      NEXT_ID.lastIndex = at;
      const [whole, gap = '', id] = NEXT_ID.exec(text) ?? [];
      if (!whole || !id) break;
      at += whole.length;
      yield { id, closesRange: !isFirst && RANGE.test(gap) };
    }
  }
}
