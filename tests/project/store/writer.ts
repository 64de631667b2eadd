// A process that appends to the audit log: writer DIR NAME FROM TO. It prints each number once that is recorded.

import { Store } from '../../../src/project/store/store.ts';
import { errorMessage } from '../../../src/shared/errors.ts';

async function main([dir = '', name = '', from = '0', to = '1']: string[]): Promise<void> {
  const store = new Store(dir);
  await store.db().catch((error) => console.error(errorMessage(error)));
  await store.audit({ kind: 'test', summary: 'shared', once: 'shared' });
  for (let n = Number(from); n < Number(to); n++) {
    await store.audit({ kind: 'test', summary: `${name} ${n}`, once: `${name} ${n}` });
    console.log(n);
  }
  store.close();
}

void main(process.argv.slice(2));
