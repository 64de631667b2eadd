import { maskSecrets } from '../../shared/secrets/mask.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { ReviewOutput } from '../contracts/output-types.ts';

/** Cuts at a space, unless that would lose more than half, as in a long path or in Chinese. */
export function truncateAtWord(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const space = text.lastIndexOf(' ', maxLength - 1);
  const kept = text.slice(0, space > maxLength / 2 ? space : Math.max(0, maxLength - 1));
  return `${kept.replace(/[,;:]$|[\ud800-\udbff]$/, '')}…`;
}

/** One line, with secrets masked and control characters escaped, for a commit message or a pull request. */
export const sanitizeForPublishing = async (text: string): Promise<string> =>
  terminalSafe(await maskSecrets(text)).trim();

export const formatReviewFinding = ({ severity, path, line, problem, cwe }: ReviewOutput['findings'][number]): string =>
  `${severity}${cwe ? ` ${cwe}` : ''}, ${path}${line ? `:${line}` : ''}: ${problem}`;
