import type { Problem } from '../../shared/problem.ts';

export interface SpecFinding extends Problem {
  /** Relative to the project root. */
  file: string;
  line: number;
  rule: 'ears' | 'id' | 'duplicate' | 'link' | 'empty' | 'placeholder' | 'clarification' | 'markdown' | 'tasks';
}

/** A finding in a file that the caller knows. */
export type LineFinding = Omit<SpecFinding, 'file'>;

export function finding(line: number, rule: SpecFinding['rule'], problem: string, next: string): LineFinding {
  return { line, rule, problem, next };
}

export const withLocation = ({ file, line, problem, next }: Problem & { file: string; line: number }): Problem => ({
  problem: `${file}:${line}: ${problem}`,
  next,
});

/** The findings in the order of their lines. */
export const inFile = (file: string, all: LineFinding[]): SpecFinding[] =>
  all.map((it) => ({ file, ...it })).sort((a, b) => a.line - b.line);
