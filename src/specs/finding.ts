import type { Problem } from '../base/problem.ts';

export interface Finding extends Problem {
  /** From the project root. */
  file: string;
  line: number;
  rule: 'ears' | 'id' | 'duplicate' | 'link' | 'empty' | 'placeholder' | 'clarification' | 'markdown' | 'tasks';
}

export const placed = ({ file, line, problem, next }: Problem & { file: string; line: number }): Problem => ({
  problem: `${file}:${line}: ${problem}`,
  next,
});
