import { realLocation } from '../base/files.ts';
import { describe } from '../base/problem.ts';
import type { GateFinding, Verdict } from './api.ts';

/** Claude Code cuts added context down hard past 10,000 characters. */
const MAX_LINES = 12;

const HEADINGS = {
  pass: '',
  warn: 'strut let this through, with a warning:',
  ask: 'strut needs a person to allow this:',
  deny: 'strut refused this. Do what each line says, in order, then try again:',
};

/** One line for each finding, in the order to fix them. */
export function findingLines(findings: GateFinding[], cwd: string): string[] {
  const lines = [...new Set(findings.map((finding) => `[${finding.gate}] ${describe(finding).replace('\n ', '\n')}`))];
  const hidden = lines.length - MAX_LINES;
  const elsewhere = [...new Set(findings.map(({ root }) => root))].filter((root) => root !== realLocation(cwd));
  return [
    ...lines.slice(0, MAX_LINES),
    ...(hidden > 0 ? [`…and ${hidden} more.`] : []),
    ...(elsewhere.length ? [`These paths and commands start from ${elsewhere.join(' and ')}.`] : []),
  ];
}

/** What the agent is told. Empty for a pass. */
export const explainVerdict = ({ decision, findings }: Verdict, cwd: string): string =>
  decision === 'pass' ? '' : [HEADINGS[decision], ...findingLines(findings, cwd)].join('\n');
