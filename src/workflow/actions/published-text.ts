import { maskSecrets } from '../../shared/secrets/mask.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { ReviewOutput } from '../contracts/output-types.ts';

export function truncateWithEllipsis(text: string, maxLength: number): string {
  const chars = [...text];
  const kept = chars.slice(0, maxLength - 1).join('');
  return chars.length > maxLength ? `${kept.trimEnd()}…` : text;
}

/** One line, with secrets masked and control characters escaped, for a commit message or a pull request. */
export const sanitizeForPublishing = async (text: string): Promise<string> =>
  terminalSafe(await maskSecrets(text)).trim();

export const formatReviewFinding = ({ severity, path, line, problem, cwe }: ReviewOutput['findings'][number]): string =>
  `${severity}${cwe ? ` ${cwe}` : ''}, ${path}${line ? `:${line}` : ''}: ${problem}`;
