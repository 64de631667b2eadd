import { shortHash } from '../../shared/hash.ts';
import { isSecretFieldName, MASK, maskSecrets } from '../../shared/secrets/mask.ts';
import type { AuditEntry } from './audit-record.ts';

const MAX_TEXT = 2000;
const MAX_DEPTH = 6;
/** The size budget that `gates` and `detail` share, in characters. */
const MAX_DETAIL = 16_000;
/** What each value costs from that budget, in addition to its text. */
const VALUE_COST = 16;
const ELLIPSIS = '…';

export async function redactText(text: string): Promise<string> {
  const masked = await maskSecrets(text);
  return masked.length > MAX_TEXT ? masked.slice(0, MAX_TEXT).replace(/[\ud800-\udbff]$/, '') + ELLIPSIS : masked;
}

async function redactValue(value: unknown, budget: { left: number }, depth = 0): Promise<unknown> {
  budget.left -= VALUE_COST;
  if (typeof value === 'string' || typeof value === 'bigint') {
    const text = await redactText(String(value));
    budget.left -= text.length;
    return text;
  }
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (depth === MAX_DEPTH) return ELLIPSIS;
  const isList = Array.isArray(value);
  const fields: [unknown, unknown][] = [];
  for (const [name, item] of isList ? value.entries() : Object.entries(value)) {
    if (budget.left <= 0) {
      fields.push([ELLIPSIS, ELLIPSIS]);
      break;
    }
    const hidden = typeof item === 'string' && isSecretFieldName(String(name));
    fields.push([await redactValue(name, budget), hidden ? MASK : await redactValue(item, budget, depth + 1)]);
  }
  return isList ? fields.map(([, item]) => item) : Object.fromEntries(fields);
}

/** The entry as it may be stored: secrets masked, then size bounded. */
export async function redactEntry(entry: AuditEntry): Promise<AuditEntry> {
  const { project, session, decision, once } = entry;
  const budget = { left: MAX_DETAIL };
  return {
    kind: await redactText(entry.kind),
    project: project && (await redactText(project)),
    session: session && (await redactText(session)),
    decision: decision && (await redactText(decision)),
    gates: (await redactValue(entry.gates, budget)) as AuditEntry['gates'],
    summary: await redactText(entry.summary),
    detail: (await redactValue(entry.detail, budget)) as AuditEntry['detail'],
    // Hashed, because masking could make two keys alike.
    once: once ? shortHash(once) : undefined,
  };
}
