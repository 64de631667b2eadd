import { timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import type { ResidentAddress } from './address.ts';
import { HEARTBEAT, RequestReader, type ResidentRequest } from './protocol.ts';

const SILENCE_MS = 10_000;
/** The relay gives up on a resident that says nothing for two seconds. */
const HEARTBEAT_MS = 500;

/** Serves one call. A caller that lacks the greeting learns nothing. `reply` resolves once the caller has gone. */
export function handleConnection(
  socket: Socket,
  { clientToken: greeting, serverToken: proof }: Pick<ResidentAddress, 'clientToken' | 'serverToken'>,
  answer: (request: ResidentRequest, reply: (text: string) => Promise<void>) => Promise<void>,
): void {
  const expected = Buffer.from(`${greeting}\n`);
  const reader = new RequestReader();
  let heard = Buffer.alloc(0);
  let take = greet;
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));

  function greet(chunk: Buffer): void {
    heard = Buffer.concat([heard, chunk]);
    if (heard.length < expected.length) return;
    if (heard.length > expected.length || !timingSafeEqual(heard, expected)) return void socket.destroy();
    socket.write(`${proof}\n`);
    take = listen;
  }

  function listen(chunk: Buffer): void {
    const request = reader.add(chunk);
    // Bash cannot turn Nagle's algorithm off, so without a word from here it would hold the rest back for 40 ms.
    if (!request) return void socket.write(HEARTBEAT);
    take = () => {};
    const beat = setInterval(() => socket.write(HEARTBEAT), HEARTBEAT_MS);
    const reply = (text: string) => {
      clearInterval(beat);
      socket.end(text);
      return closed;
    };
    answer(request, reply).catch(() => {
      clearInterval(beat);
      socket.destroy();
    });
  }

  socket.setTimeout(SILENCE_MS, () => socket.destroy());
  socket.on('error', () => {}); // a caller that has gone needs no answer
  socket.on('data', (chunk) => {
    try {
      take(chunk);
    } catch {
      socket.destroy();
    }
  });
}
