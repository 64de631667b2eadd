import { sha256 } from '../../shared/hash.ts';
import { tryParseJson } from '../../shared/json.ts';

export interface AuditEntry {
  /** Such as `hook`, `workflow` or `spec`. */
  kind: string;
  project?: string;
  session?: string;
  decision?: string;
  gates?: string[];
  summary: string;
  detail?: Record<string, unknown>;
  /** A deduplication key. An entry whose key was recorded already is dropped. */
  once?: string;
}

/** A position in the audit log's hash chain: each record holds the hash of the one before it. */
export interface ChainLink {
  seq: number;
  hash: string;
}

export interface AuditRecord extends AuditEntry, ChainLink {
  v: number;
  time: string;
  prev: string;
}

const FORMAT_VERSION = 1;

export const CHAIN_START: ChainLink = { seq: 0, hash: '' };

/** Numbers and hashes an entry as the record that follows `head`. */
export function createRecord(entry: AuditEntry, head: ChainLink): AuditRecord {
  const body = { v: FORMAT_VERSION, seq: head.seq + 1, time: new Date().toISOString(), ...entry, prev: head.hash };
  return { ...body, hash: sha256(JSON.stringify(body)) };
}

export const hasValidHash = ({ hash, ...body }: AuditRecord): boolean => hash === sha256(JSON.stringify(body));

/** Undefined for a line that is not a record, such as one that a crash cut short. */
export function parseRecord(line: string): AuditRecord | undefined {
  const record = tryParseJson(line);
  return Number.isSafeInteger(record?.seq) && typeof record.hash === 'string' ? record : undefined;
}
