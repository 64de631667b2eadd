// A process that appends to the audit log: writer DIR NAME FROM TO. It prints each number once that is recorded.
import { messageOf } from '../../src/base/errors.ts';
import { Store } from '../../src/store/store.ts';

async function main([dir = '', name = '', from = '0', to = '1']: string[]): Promise<void> {
  const store = new Store(dir);
  await store.db().catch((error) => console.error(messageOf(error)));
  await store.audit({ kind: 'test', summary: 'shared', once: 'shared' });
  for (let n = Number(from); n < Number(to); n++) {
    await store.audit({ kind: 'test', summary: `${name} ${n}`, once: `${name} ${n}` });
    console.log(n);
  }
  store.close();
}

void main(process.argv.slice(2));
