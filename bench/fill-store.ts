// Fills a store with a valid chain of hook calls, one in 50 refused. It skips only secret masking, as they hold no secrets.
// Usage: tsx bench/fill-store.ts STRUT_DIR PROJECT COUNT
import { builtInGates } from '../modules/index.ts';
import { createRecord } from '../src/project/store/audit-record.ts';
import { insertEvents, lastEvent } from '../src/project/store/events-table.ts';
import { appendRecords } from '../src/project/store/log-files.ts';
import { Store } from '../src/project/store/store.ts';
import { sha256 } from '../src/shared/hash.ts';

const BATCH = 2000;
const GATES = builtInGates.flatMap(({ id, check }) => (check ? id : []));

const [dir = '', project, count] = process.argv.slice(2);
const store = new Store(dir);
const db = await store.db();
db.pragma('cache_size = -200000');
let head = lastEvent(db);
while (head.seq < Number(count)) {
  const records = Array.from({ length: Math.min(BATCH, Number(count) - head.seq) }, () => {
    const { seq } = head;
    const once = sha256(String(seq)).slice(0, 32);
    const summary = `Write src/part${seq}.js`;
    const gates = seq % 50 ? [] : GATES.slice((seq / 50) % GATES.length).slice(0, 1);
    const ms = Object.fromEntries(GATES.map((gate, at) => [gate, ((seq + at) % 97) / 100]));
    const verdict = { decision: gates.length ? 'deny' : 'pass', gates, summary };
    const detail = { event: 'PreToolUse', tool: 'Write', ms };
    const record = createRecord({ kind: 'hook', project, session: `s${seq >> 9}`, ...verdict, detail, once }, head);
    head = record;
    return record;
  });
  appendRecords(dir, records);
  db.transaction(insertEvents)(db, records);
}
store.close();
