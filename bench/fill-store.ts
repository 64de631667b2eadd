// Fills a store with a valid chain of hook calls, one in 50 refused. It skips only the masking of secrets, of which these hold none.
// Usage: tsx bench/fill-store.ts STRUT_DIR PROJECT COUNT
import { modules } from '../modules/index.ts';
import { sha256 } from '../src/base/hash.ts';
import { insertEvents, lastEvent } from '../src/store/events.ts';
import { appendRecords } from '../src/store/log-files.ts';
import { seal } from '../src/store/record.ts';
import { Store } from '../src/store/store.ts';

const BATCH = 2000;
const GATES = modules.flatMap(({ id, check }) => (check ? id : []));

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
    const record = seal({ kind: 'hook', project, session: `s${seq >> 9}`, ...verdict, detail, once }, head);
    head = record;
    return record;
  });
  appendRecords(dir, records);
  db.transaction(insertEvents)(db, records);
}
store.close();
