// What a file holds once it has met its contract.
import type { LAYERS, RISK_KINDS, SEVERITIES } from './schemas.ts';

export type CodeLayer = (typeof LAYERS)[number];

export type ScanOutput = {
  summary: string;
  files: { path: string; layer: CodeLayer; role: 'change' | 'reference'; note?: string }[];
  new_files: { path: string; layer: CodeLayer; note?: string }[];
  patterns: string[];
  risk_signals: { kind: (typeof RISK_KINDS)[number]; path: string; evidence: string }[];
  rules_gaps: { id: string; description: string }[];
};

export type IntentOutput = {
  title: string;
  goal: string;
  in_scope: string[];
  out_of_scope: string[];
  must_never: string[];
  constraints?: string[];
  assumptions?: string[];
  open_questions?: string[];
};

export type ReviewOutput = {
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

export type QuestionsOutput = {
  verdict: 'READY' | 'NEEDS_CLARIFICATION';
  summary: string;
  open_questions: string[];
};

export type ReadinessOutput = {
  verdict: 'READY' | 'CAVEATS' | 'NOT_READY';
  summary: string;
  scorecard: Record<string, number>;
  risk: 'low' | 'medium' | 'high';
  caveats: string[];
};

export type DataFlowOutput = {
  summary: string;
  flows: { data: string; from: string; to: string; protection: string; path?: string }[];
  risks?: string[];
};

export type TruthOutput = {
  proposals: boolean;
  decisions: { title: string; decision: string; reason: string }[];
  system_map: { section: string; text: string; replaces?: string }[];
  rules: { file: string; text: string; gap?: string }[];
  dismissed_gaps?: { gap: string; reason: string }[];
};
