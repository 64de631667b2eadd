import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import type { HookReply } from '../../src/hook/claude-code/reply.ts';
import { findRunningResident } from '../../src/hook/resident/address.ts';
import type { Caller } from '../../src/shared/caller.ts';

const encodeRequest = (payload: string, { cwd, env }: Caller): string =>
  [cwd, ...Object.entries(env).map(([name, value]) => `${name}=${value}`), '', payload, ''].join('\0');

/** One call, made as hook.sh makes it but without starting bash. */
export async function askResident(dir: string, payload: string, caller: Caller): Promise<HookReply> {
  const address = findRunningResident(dir);
  if (!address) throw new Error(`No resident is running in ${dir}.`);
  const socket = connect({ host: '127.0.0.1', port: address.port, noDelay: true });
  socket.write(`${address.clientToken}\n`);
  await once(socket, 'readable');
  if (String(socket.read()) !== `${address.serverToken}\n`) throw new Error('That is not the resident.');
  socket.write(encodeRequest(payload, caller));
  const [, code, stream, body = ''] = /^\n*(\d) (\d)\n([^\0]*)/.exec(await text(socket)) ?? [];
  if (!code) throw new Error('The resident gave no verdict.');
  return {
    code: Number(code) as HookReply['code'],
    stdout: stream === '1' ? body : '',
    stderr: stream === '2' ? body : '',
  };
}
