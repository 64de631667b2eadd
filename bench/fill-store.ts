// Fills a store with a valid chain of events. It skips only the masking of secrets, of which these hold none.
// Usage: tsx bench/fill-store.ts STRUT_DIR PROJECT COUNT
import { sha256 } from '../src/base/hash.ts';
import { insertEvents, lastEvent } from '../src/store/events.ts';
import { appendRecords } from '../src/store/log-files.ts';
import { seal } from '../src/store/record.ts';
import { Store } from '../src/store/store.ts';

const BATCH = 20_000;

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
    const record = seal({ kind: 'hook', project, session: `s${seq >> 9}`, decision: 'pass', summary, once }, head);
    head = record;
    return record;
  });
  appendRecords(dir, records);
  db.transaction(insertEvents)(db, records);
}
store.close();
