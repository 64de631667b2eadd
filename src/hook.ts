// The one hook entry point: a payload on standard input, a reply on standard output.
import { modules } from '../modules/index.ts';
import { decode } from './base/files.ts';
import { answerHook } from './client/answer.ts';
import { MAX_PAYLOAD_BYTES } from './client/payload.ts';

async function main(): Promise<void> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_PAYLOAD_BYTES + 3) break; // past the limit even without a byte-order mark
  }
  const caller = { cwd: process.cwd(), env: process.env };
  const { code, stdout, stderr } = await answerHook(decode(Buffer.concat(chunks)), caller, modules);
  if (stdout) process.stdout.write(stdout);
  if (stderr) process.stderr.write(stderr);
  process.exitCode = code;
  if (process.argv[2] === '--start-resident') await (await import('./resident/start.ts')).startResident(caller);
}

void main();
