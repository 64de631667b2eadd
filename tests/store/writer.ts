// A process that appends to the audit log: writer DIR NAME COUNT. It prints why, if it has no database.
import { messageOf } from '../../src/base/errors.ts';
import { Store } from '../../src/store/store.ts';

async function main([dir = '', name = '', count = '1']: string[]): Promise<void> {
  const store = new Store(dir);
  await store.db().catch((error) => console.log(messageOf(error)));
  await store.audit({ kind: 'test', summary: 'shared', once: 'shared' });
  for (let n = 0; n < Number(count); n++) await store.audit({ kind: 'test', summary: `${name} ${n}` });
  store.close();
}

void main(process.argv.slice(2));
