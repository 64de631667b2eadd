import type { Problem } from '../../shared/problem.ts';

export interface SpecFinding extends Problem {
  /** From the project root. */
  file: string;
  line: number;
  rule: 'ears' | 'id' | 'duplicate' | 'link' | 'empty' | 'placeholder' | 'clarification' | 'markdown' | 'tasks';
}

export const withLocation = ({ file, line, problem, next }: Problem & { file: string; line: number }): Problem => ({
  problem: `${file}:${line}: ${problem}`,
  next,
});
