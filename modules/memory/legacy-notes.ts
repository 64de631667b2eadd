// strut 0.1 wrote its lines in WORKING_STATE.md without a mark, the person's prompts among them.
// They are known by their wording and their order.
import { MarkdownFile } from '../../src/shared/parsing/markdown-file.ts';
import { ACTIVE_TASK_HEADING, CONTEXT_HEADING, MANAGED_LINE } from './managed-sections.ts';

const LATEST = /^[-*] Latest request: /;
const EARLIER = /^[-*] Earlier request: /;
const REFUSED = /^[-*] Refused by [^:]*: .*(?: —|…$)/;
const CHECK = String.raw`\w+ (?:[\w-]+|was last run on other code)`;

const AFTER_LATEST = [
  EARLIER,
  EARLIER,
  /^[-*] Files changed: (?:\S+(?:, | and \d+ more$|$)|.*\/)/,
  new RegExp(`^[-*] Checks: ${CHECK}(?:, ${CHECK})*$`),
  REFUSED,
  REFUSED,
  REFUSED,
];
/** A prompt, a command or an absolute path. */
const PRIVATE = /^[-*] (?:\w+ request: |Refused by |Files changed:(?:.*,)? (?:\/|[A-Z]:\\))/;

const NO_TASK = /^[-*] Task: none claimed$/;
const TASK = /^[-*] Task: (?:t-\w{8}|\S*\d\S*)(?: |$)/;
const BRANCH = /^[-*] Branch: (?:\S+|none, HEAD is detached)(?: \(protected\))?$/;
const WORKFLOW = /^[-*] Workflow: .*, at step .* \(`strut-workflow status`\)$/;

/** The latest request, then for each pattern in turn the next line that matches, if any does. */
function contextLines(lines: string[]): number[] {
  // Of several first lines, strut's is the one that stands above its other lines, and below a blank one.
  const fit = (at: number) =>
    2 * Number(AFTER_LATEST.some((pattern) => pattern.test(lines[at + 1] ?? ''))) + Number(!lines[at - 1]);
  const found = lines
    .flatMap((line, at) => (LATEST.test(line) ? at : []))
    .sort((a, b) => fit(b) - fit(a))
    .slice(0, 1);
  for (const pattern of AFTER_LATEST) {
    const next = lines.findIndex((line, at) => at > (found.at(-1) ?? -1) && pattern.test(line));
    if (next >= 0) found.push(next);
  }
  return found;
}

/** The task, then right below it the branch and the workflow. */
function taskLines(lines: string[]): number[] {
  const has = (pattern: RegExp, at: number) => pattern.test(lines[at] ?? '');
  const first = lines.findIndex((_, at) => has(NO_TASK, at) || (has(TASK, at) && has(BRANCH, at + 1)));
  if (first < 0) return [];
  const found = has(BRANCH, first + 1) ? [first, first + 1] : [first];
  return has(WORKFLOW, first + found.length) ? [...found, first + found.length] : found;
}

/** Takes those lines out. A file with a marked line has been through this, so all else in it is the person's. */
export function removeLegacyNotes(bytes: Buffer): Buffer {
  const file = new MarkdownFile(bytes);
  if (file.lines().some((line) => MANAGED_LINE.test(line))) return bytes;
  const { lines } = file.parse();
  const within = (title: string, find: (lines: string[]) => number[]) => {
    const { start = 0, end = 0 } = file.section(title) ?? {};
    return find(lines.slice(start, end).map((line) => line.replace(/\s/g, ' ').trimEnd())).map((at) => start + at);
  };
  const [task, context] = [within(ACTIVE_TASK_HEADING, taskLines), within(CONTEXT_HEADING, contextLines)];
  // strut always wrote both sections. Lines in only one may be the person's, and stay unless they are private.
  const isStruts = task.length > 0 && context.length > 0;
  file.edit({ remove: isStruts ? [...task, ...context] : context.filter((at) => PRIVATE.test(lines[at] ?? '')) });
  return file.bytes;
}
