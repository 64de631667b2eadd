// The documents that `apply-truth` adds to.

export const DECISION_LOG = 'docs/decision-log.md';
export const SYSTEM_MAP = 'docs/system-map.md';
export const RULES_DIR = '.claude/rules';

export const isTruthFile = (path: string): boolean =>
  path === DECISION_LOG || path === SYSTEM_MAP || path.startsWith(`${RULES_DIR}/`);
