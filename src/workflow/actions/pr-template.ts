// Finds the repository's pull request template, and makes room in it for strut's report.
import type { Checkout } from '../../project/repo/checkout.ts';
import { parseMarkdown } from '../../shared/parsing/markdown.ts';
import { splitLines } from '../../shared/text.ts';
import { type ChangeType, TYPE_NAMES } from './commit-style/subject.ts';
import { emptyRegion } from './pr-body.ts';

/** In GitHub's order. */
const FOLDERS = ['.github/', '', 'docs/'];
const TEMPLATE = /^(\.github\/|docs\/)?pull[_-]request[_-]template(?:\/([^/]+?))?(?:\.(?:md|markdown|txt))?$/i;
const GENERAL_NAMES = ['default', 'general', 'pull'];
/** A longer one would leave the report too little of the body. */
const MAX_TEMPLATE = 30_000;

const FRONT_MATTER = /^---\r?\n(?:name|about|title|labels):.*?\n---\r?\n/s;
const BOLD_HEADING = /^\*\*([^*]+)\*\*:?\s*$/;
const BOX = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?\[[ xX]?\](?!\()/;
/** For each part of the report, the headings that ask for it, the best first. */
const HEADINGS = {
  summary: [
    /\b(?:summary|description|overview|describe)\b/i,
    /\bwhat\b|\bchanges\b|\bsolution\b/i,
    /\b(?:why|motivation|purpose|rationale|context)\b/i,
  ],
  proof: [/\b(?:test(?:s|ed|ing)?|verif\w+|validat\w+|proof|evidence|qa)\b/i],
};
const OTHER_TOPIC = /\b(?:checklist|breaking|types?|kind|release|changelog|issues?|current|user-facing|reviewers?)\b/i;

/** The base's template: the single one, else the one in a folder of templates that is for this type of change. */
export async function readPrTemplate(checkout: Checkout, type: ChangeType): Promise<string | undefined> {
  const { worktree } = checkout;
  const commit = (await checkout.trunkBase()) ?? 'HEAD';
  const entries = await worktree.git.fields(['ls-tree', '-r', '-z', '--full-tree', commit]);
  const found = entries
    .flatMap((entry) => {
      // Only plain files: a link's content is its target's path.
      const [, blob, path = ''] = /^100\d+ blob (\w+)\t(.*)/.exec(entry) ?? [];
      const match = TEMPLATE.exec(path);
      if (!blob || !match) return [];
      return {
        blob,
        rank: FOLDERS.indexOf(match[1]?.toLowerCase() ?? ''),
        words: match[2]?.toLowerCase().split(/[^a-z]+/),
      };
    })
    .sort((a, b) => a.rank - b.rank);
  const named = (names: string[]) => found.find(({ words }) => words?.some((word) => names.includes(word)));
  const chosen =
    found.find(({ words }) => !words) ??
    named(TYPE_NAMES[type]) ??
    named(GENERAL_NAMES) ??
    (found.length === 1 ? found[0] : undefined);
  const text = chosen && (await worktree.git.text(['cat-file', 'blob', chosen.blob]));
  return text && text.length <= MAX_TEMPLATE && !text.includes('\0') ? text : undefined;
}

/**
 * The template with empty regions for the summary and the proof under the headings that ask for them, or else at the
 * top. A box is a person's own statement, so none is ticked, not even one that the template ticks.
 */
export function withReportRegions(template: string): string {
  const source = splitLines(template.replace(/^\ufeff/, '').replace(FRONT_MATTER, ''));
  const { lines, headings, unclosed } = parseMarkdown(source);
  const body = source.map((line, at) => (BOX.test(lines[at] ?? '') ? line.replace(/\[[xX]\]/, '[ ]') : line));
  // An open comment or fence would hide whatever came after it.
  if (unclosed) return `${emptyRegion()}\n\n${body.join('\n')}`;

  const bold = lines.flatMap((line, start) => {
    const title = BOLD_HEADING.exec(line)?.[1];
    return title ? { title, level: 2, start, end: start + 1, nested: false } : [];
  });
  const all = [...headings, ...bold].sort((a, b) => a.start - b.start);
  const free = all.filter(({ title, nested, start, end }) => {
    const opensComment = /<!--(?!.*-->)/.test(source[start] ?? '');
    const isChecklist = BOX.test(lines.slice(end).find((line) => line.trim()) ?? '');
    return !nested && !opensComment && !isChecklist && !OTHER_TOPIC.test(title);
  });
  const headingFor = (part: keyof typeof HEADINGS, among: typeof free) =>
    HEADINGS[part].flatMap((pattern) => among.filter(({ title }) => pattern.test(title)))[0];
  const proof = headingFor('proof', free);
  const summary = headingFor(
    'summary',
    free.filter((it) => it !== proof),
  );

  const insertBefore = (index: number, text: string) => {
    body[index - 1] += `\n\n${text}\n`;
  };
  const ownProof = proof ? [] : [`${'#'.repeat(summary?.level ?? 2)} Proof\n\n${emptyRegion('proof')}`];
  if (proof) insertBefore(proof.end, emptyRegion('proof'));
  if (!summary) return ['## Summary', emptyRegion('summary'), ...ownProof, body.join('\n')].join('\n\n');
  insertBefore(summary.end, emptyRegion('summary'));
  // After the summary's section, so that the template's text there stays under its own heading.
  const sectionEnd =
    all.find(({ start, level }) => start >= summary.end && level <= summary.level)?.start ?? body.length;
  for (const section of ownProof) insertBefore(sectionEnd, section);
  return body.join('\n');
}
