// The one hook entry point: a payload on standard input, a reply on standard output.

import { readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../hook/handle-hook.ts';
import { MAX_PAYLOAD_BYTES } from '../hook/read-payload.ts';
import { encodeLinkReply, isFromModule } from '../hook/resident/protocol.ts';
import { callerFromProcess } from '../shared/caller.ts';
import { errorCode } from '../shared/errors.ts';
import { decodeUtf8 } from '../shared/files.ts';

/** Enough to see that a payload is over the limit, even after a byte-order mark. Unused pages cost nothing. */
const BUFFER_BYTES = MAX_PAYLOAD_BYTES + 4;

/** Not through `process.stdin`, which takes milliseconds to set up. */
async function readInput(): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(BUFFER_BYTES);
  let size = 0;
  while (size < BUFFER_BYTES) {
    try {
      const count = readSync(0, bytes, size, BUFFER_BYTES - size, null);
      if (count === 0) break;
      size += count;
      // A payload is one line, so a caller that keeps the pipe open need not be waited for.
      if (bytes.toString('latin1', size - 2, size) === '}\n' && bytes.indexOf('\n') === size - 1) break;
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') break; // what has come so far is parsed, and refused if it is cut short
      await sleep(1);
    }
  }
  return bytes.subarray(0, size);
}

async function main(): Promise<void> {
  const caller = callerFromProcess(process);
  const reply = await handleHook(decodeUtf8(await readInput()), caller, builtInGates);
  const { code, stdout, stderr } = isFromModule(caller)
    ? { code: 0, stdout: encodeLinkReply(reply), stderr: '' }
    : reply;
  if (stdout) process.stdout.write(stdout);
  if (stderr) process.stderr.write(stderr);
  process.exitCode = code;
  if (process.argv[2] === '--start-resident') await (await import('../hook/resident/start.ts')).startResident(caller);
}

void main();
