// What a file holds once it has met its contract.
import type { LAYERS, RISKS, SEVERITIES } from './schemas.ts';

export type Layer = (typeof LAYERS)[number];

export type Scan = {
  summary: string;
  files: { path: string; layer: Layer; role: 'change' | 'reference'; note?: string }[];
  new_files: { path: string; layer: Layer; note?: string }[];
  patterns: string[];
  risk_signals: { kind: (typeof RISKS)[number]; path: string; evidence: string }[];
  rules_gaps: { id: string; description: string }[];
};

export type Intent = {
  title: string;
  goal: string;
  in_scope: string[];
  out_of_scope: string[];
  must_never: string[];
  constraints?: string[];
  assumptions?: string[];
  open_questions?: string[];
};

export type Review = {
  verdict: 'PASS' | 'FAIL';
  summary: string;
  findings: {
    severity: (typeof SEVERITIES)[number];
    path: string;
    problem: string;
    line?: number;
    fix?: string;
    cwe?: string;
  }[];
};

export type Questions = {
  verdict: 'READY' | 'NEEDS_CLARIFICATION';
  summary: string;
  open_questions: string[];
};

export type Readiness = {
  verdict: 'READY' | 'CAVEATS' | 'NOT_READY';
  summary: string;
  scorecard: Record<string, number>;
  risk: 'low' | 'medium' | 'high';
  caveats: string[];
};

export type DataFlow = {
  summary: string;
  flows: { data: string; from: string; to: string; protection: string; path?: string }[];
  risks?: string[];
};

export type Truth = {
  proposals: boolean;
  decisions: { title: string; decision: string; reason: string }[];
  system_map: { section: string; text: string; replaces?: string }[];
  rules: { file: string; text: string; gap?: string }[];
  dismissed_gaps?: { gap: string; reason: string }[];
};
