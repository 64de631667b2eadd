import { timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { ResidentAddress } from './address.ts';
import { HEARTBEAT, RequestReader, type ResidentRequest } from './protocol.ts';

const IDLE_TIMEOUT_MS = 10_000;
/** hook.sh gives up on a resident that sends nothing for two seconds. */
const HEARTBEAT_MS = 500;

/** Serves one call, or a link's many. A caller with the wrong token is sent nothing. `reply` resolves once the caller has its answer. */
export function handleConnection(
  socket: Socket,
  { clientToken, serverToken }: Pick<ResidentAddress, 'clientToken' | 'serverToken'>,
  answer: (request: ResidentRequest, reply: (text: string) => Promise<void>) => Promise<void>,
): void {
  const expected = Buffer.from(`${clientToken}\n`);
  const reader = new RequestReader();
  let received = Buffer.alloc(0);
  let onData = authenticate;
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));

  function authenticate(chunk: Buffer): void {
    received = Buffer.concat([received, chunk]);
    if (received.length < expected.length) return;
    if (received.length > expected.length || !timingSafeEqual(received, expected)) return void socket.destroy();
    socket.write(`${serverToken}\n`);
    onData = readRequest;
  }

  function readRequest(chunk: Buffer): void {
    const request = reader.add(chunk);
    // Bash cannot turn off Nagle's algorithm, so unless something is sent back, it delays the rest for 40 ms.
    if (reader.isLink) socket.setTimeout(0);
    if (!request) return void socket.write(HEARTBEAT);
    if (!reader.isLink) onData = () => {};
    const heartbeat = setInterval(() => socket.write(HEARTBEAT), HEARTBEAT_MS);
    const reply = (text: string) => {
      clearInterval(heartbeat);
      if (reader.isLink) return new Promise<void>((resolve) => socket.write(text, () => resolve()));
      socket.end(text);
      return closed;
    };
    answer(request, reply).catch(() => {
      clearInterval(heartbeat);
      socket.destroy();
    });
  }

  socket.setTimeout(IDLE_TIMEOUT_MS, () => socket.destroy());
  socket.on('error', () => {}); // a caller that has disconnected needs no answer
  socket.on('data', (chunk) => {
    try {
      onData(chunk);
    } catch {
      socket.destroy();
    }
  });
}
