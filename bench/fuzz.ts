// Fuzzes one parser. The cases run in a child process, so that a hang or running out of memory is reported as a failure.
// Usage: npx tsx bench/fuzz.ts shell|tasks|workflow [SECONDS] [FIRST_SEED]     With 0 seconds it runs that one seed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { createTempFolder } from '../src/shared/temp-folder.ts';

const HEAP_MB = 512;
const HANG_MS = 120_000;
const MAX_SHOWN_PER_KIND = 3;

const [target = '', seconds = '600', first = '1'] = process.argv.slice(2);
const deadline = Date.now() + Number(seconds) * 1000;
const kinds = new Map<string, number>();
let seed = Number(first) - 1;
let accepted = 0;

function report(kind: string, detail = ''): void {
  const count = (kinds.get(kind) ?? 0) + 1;
  kinds.set(kind, count);
  if (count <= MAX_SHOWN_PER_KIND) console.log(`seed ${seed}: ${kind}\n  ${detail}`);
}

do {
  const scratch = createTempFolder('fuzz');
  const child = fork(join(import.meta.dirname, 'fuzz/worker.ts'), [target, scratch, `${seed + 1}`, `${deadline}`], {
    execArgv: [...process.execArgv, `--max-old-space-size=${HEAP_MB}`],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const watchdog = setTimeout(() => child.kill('SIGKILL'), HANG_MS);
  createInterface(child.stdout as Readable).on('line', (line) => {
    const message = JSON.parse(line);
    watchdog.refresh();
    seed = message.seed ?? seed;
    accepted += message.accepted ?? 0;
    if (message.kind) report(message.kind, message.detail);
  });
  const [code] = await once(child, 'close');
  clearTimeout(watchdog);
  rmSync(scratch, { recursive: true });
  if (code !== 0) report(child.killed ? 'hang' : 'the process died');
} while (Date.now() < deadline && seed >= Number(first));

console.log(`${target}: ${seed + 1 - Number(first)} inputs, ${accepted} accepted, ${kinds.size} kinds of failure`);
for (const [kind, count] of kinds) console.log(`${count} × ${kind}`);
process.exitCode = kinds.size ? 1 : 0;
