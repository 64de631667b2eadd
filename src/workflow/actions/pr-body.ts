// Writes a run's report into the marked regions of a pull request's body, and keeps everything that people wrote.
import { sha256 } from '../../shared/hash.ts';
import { splitLines } from '../../shared/text.ts';

export interface ReportSection {
  title: string;
  /** Markdown that stays whole if it is cut after any line. */
  text: string;
  /** The region that a template may have for it. A section without one is folded. */
  region?: 'summary' | 'proof';
}

/** GitHub's limit. */
const MAX_BODY = 65_536;
const CUT_NOTE = '\n\nThe rest is left out for length.';
/** Markers count only on a line of their own, where no text of the report can be. */
const REGION =
  /^<!-- strut:begin(?: (summary|proof))? -->[ \t\r]*\n((?:(?!<!-- strut:begin)[^\n]*\n)*?)<!-- strut:end(?: ([\da-f]+))? -->/gm;
const DIGEST_LENGTH = 5;

const digestOf = (line: string) => sha256(line.trim()).slice(0, DIGEST_LENGTH);

/** The end marker holds a digest of each line, by which a later update tells strut's lines from a person's. */
function region(name: string | undefined, text: string): string {
  const digests = [...new Set(text.split('\n').map(digestOf))].join('');
  return `<!-- strut:begin${name ? ` ${name}` : ''} -->\n${text}\n\n<!-- strut:end ${digests} -->`;
}

/** Without a name, it is the main region, which takes each section that has none of its own. */
export const emptyRegion = (name?: ReportSection['region']): string => region(name, '');

/** The lines of a region that a person added or changed. Earlier releases wrote no digests, so there none are known. */
function linesByPeople(text: string, digests?: string): string {
  const own = new Set(digests?.match(new RegExp(`.{${DIGEST_LENGTH}}`, 'g')));
  const lines = splitLines(text).filter((line) => digests && (!line.trim() || !own.has(digestOf(line))));
  return lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\s+$/g, '');
}

const renderSection = ({ title, text, region }: ReportSection): string =>
  region ? `## ${title}\n\n${text}` : `<details>\n<summary>${title}</summary>\n\n${text}\n\n</details>`;

function fillRegions(body: string, sections: ReportSection[]): string {
  const names = new Set([...body.matchAll(REGION)].map(([, name]) => name));
  const main = sections.filter((section) => !section.region || !names.has(section.region));
  const withMain = names.has(undefined) ? body : `${body.trimEnd()}\n\n${emptyRegion()}`.replace(/^\n+/, '');
  return withMain.replace(REGION, (_, name: string | undefined, old: string, digests?: string) => {
    const text = name
      ? sections.find((section) => section.region === name)?.text
      : main.map(renderSection).join('\n\n');
    return [region(name, text ?? ''), linesByPeople(old, digests)].filter(Boolean).join('\n\n');
  });
}

/**
 * `body` with the report in its regions. Above GitHub's limit, the longest sections lose their last lines. If people's
 * text alone leaves no room, the body stays as it is.
 */
export function mergePrBody(report: ReportSection[], body = ''): string {
  const sections = report.map((section) => ({ ...section, kept: section.text }));
  for (;;) {
    const merged = fillRegions(body, sections);
    if (merged.length <= MAX_BODY) return merged;
    const [longest] = sections.toSorted((a, b) => b.kept.length - a.kept.length);
    if (!longest?.kept) return body;
    const { kept } = longest;
    longest.kept = kept.slice(0, Math.max(0, kept.lastIndexOf('\n', Math.min(kept.length * 0.9, MAX_BODY))));
    longest.text = (longest.kept + CUT_NOTE).trim();
  }
}
