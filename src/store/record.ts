import { sha256 } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';

export interface AuditEntry {
  /** Such as `hook`, `workflow` or `spec`. */
  kind: string;
  project?: string;
  session?: string;
  decision?: string;
  gates?: string[];
  summary: string;
  detail?: Record<string, unknown>;
  /** An entry whose key was recorded already is dropped. */
  once?: string;
}

/** A place in the chain. */
export interface Link {
  seq: number;
  hash: string;
}

export interface AuditRecord extends AuditEntry, Link {
  v: number;
  time: string;
  prev: string;
}

const FORMAT_VERSION = 1;

export const CHAIN_START: Link = { seq: 0, hash: '' };

/** Makes the entry the record that follows `head`. */
export function seal(entry: AuditEntry, head: Link): AuditRecord {
  const body = { v: FORMAT_VERSION, seq: head.seq + 1, time: new Date().toISOString(), ...entry, prev: head.hash };
  return { ...body, hash: sha256(JSON.stringify(body)) };
}

export const isIntact = ({ hash, ...body }: AuditRecord): boolean => hash === sha256(JSON.stringify(body));

/** Undefined for a line that is no record, such as one that a crash cut short. */
export function parseRecord(line: string): AuditRecord | undefined {
  const record = parseJson(line);
  return Number.isSafeInteger(record?.seq) && typeof record.hash === 'string' ? record : undefined;
}
