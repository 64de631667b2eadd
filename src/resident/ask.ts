import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Caller } from '../base/caller.ts';
import type { Reply } from '../client/reply.ts';
import { runningResident } from './address.ts';
import { encodeRequest } from './protocol.ts';

/** One call, made as the relay makes it but without starting bash. */
export async function askResident(dir: string, payload: string, caller: Caller): Promise<Reply> {
  const address = runningResident(dir);
  if (!address) throw new Error(`No resident is running in ${dir}.`);
  const socket = connect({ host: '127.0.0.1', port: address.port, noDelay: true });
  socket.write(`${address.greeting}\n`);
  await once(socket, 'readable');
  if (String(socket.read()) !== `${address.proof}\n`) throw new Error('That is not the resident.');
  socket.write(encodeRequest({ caller, payload }));
  const [, code, stream, body = ''] = /^\n*(\d) (\d)\n([^\0]*)/.exec(await text(socket)) ?? [];
  if (!code) throw new Error('The resident gave no verdict.');
  return {
    code: Number(code) as Reply['code'],
    stdout: stream === '1' ? body : '',
    stderr: stream === '2' ? body : '',
  };
}
