// Times `findSecrets` on 1 MB of each kind of output, and on a short text, in processor time when warm.
// Usage: npx tsx bench/secret-speed.ts
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { findSecrets } from '../src/shared/secrets/scan.ts';

const SIZE = 1e6;
const LIMIT_MS = 30;
const RUNS = 9;

const filled = (text: string) => text.repeat(Math.ceil(SIZE / text.length)).slice(0, SIZE);
const fileText = (path: string) => filled(readFileSync(path, 'utf8'));
const logLine = (_: unknown, n: number) =>
  `${new Date(n * 977).toISOString()} INFO GET https://shop.test/api/items/${n}?page_token=${n} 200 ` +
  `trace=${createHash('md5').update(String(n)).digest('hex')} user=${n % 100}\n`;

const TEXTS = {
  log: filled(Array.from({ length: 8000 }, logLine).join('')),
  'source code': fileText('node_modules/yaml/dist/parse/parser.js'),
  'minified JavaScript': fileText('node_modules/markdown-it/dist/markdown-it.min.js'),
  base64: filled(randomBytes(SIZE).toString('base64')),
  'wrapped base64': filled(randomBytes(SIZE).toString('base64').replace(/.{76}/g, '$&\n')),
  hex: filled(randomBytes(SIZE).toString('hex')),
  'lock file': fileText('package-lock.json'),
  'text outside Latin-1': filled(`✓ ${readFileSync('docs/gates.md', 'utf8')}`),
};

async function medianMs(text: string, repeats = 1): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = process.cpuUsage();
    for (let count = 0; count < repeats; count++) await findSecrets(text);
    const { user, system } = process.cpuUsage(start);
    times.push((user + system) / 1000 / repeats);
  }
  return times.sort((a, b) => a - b)[RUNS >> 1] ?? 0;
}

for (const [name, text] of Object.entries(TEXTS)) {
  const ms = await medianMs(text);
  console.log(`1 MB of ${name}: ${ms.toFixed(1)} ms`);
  if (ms >= LIMIT_MS) process.exitCode = 1;
}
console.log(`200 characters of log: ${(1000 * (await medianMs(TEXTS.log.slice(0, 200), 2000))).toFixed(1)} µs`);
