// Masking a tool's result as the hooks module has it done: there and back over a link, with a token and a key file's value in it.
import assert from 'node:assert';
import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { openLink } from '../../../tests/support/link.ts';
import { secrets } from '../../../tests/support/secrets.ts';
import type { BenchContext } from '../context.ts';
import { warmHome } from '../homes.ts';
import { measureInTurns } from '../measure.ts';
import type { Row } from '../table.ts';

const SIZE = 1e6;
const MAX_MS = 50;
const PASSWORD = ['orange', 'Tree', '42'].join('-');

const filled = (text: string) => text.repeat(Math.ceil(SIZE / text.length)).slice(0, SIZE);
const fileText = (path: string) => filled(readFileSync(path, 'utf8'));
const logLine = (_: unknown, n: number) =>
  `${new Date(n * 977).toISOString()} INFO GET https://shop.test/api/items/${n}?page_token=${n} 200 ` +
  `trace=${createHash('md5').update(String(n)).digest('hex')} user=${n % 100}\n`;

const texts = () => ({
  log: filled(Array.from({ length: 8000 }, logLine).join('')),
  'source code': fileText('node_modules/yaml/dist/parse/parser.js'),
  'minified JavaScript': fileText('node_modules/markdown-it/dist/markdown-it.min.js'),
  base64: filled(randomBytes(SIZE).toString('base64')),
  'wrapped base64': filled(randomBytes(SIZE).toString('base64').replace(/.{76}/g, '$&\n')),
  hex: filled(randomBytes(SIZE).toString('hex')),
  'lock file': fileText('package-lock.json'),
  'text outside Latin-1': filled(`✓ ${readFileSync('docs/gates.md', 'utf8')}`),
});

export async function masking(bench: BenchContext): Promise<Row[]> {
  const variables = Array.from({ length: 20 }, (_, n) => `SERVICE${n}_SECRET=${randomBytes(16).toString('hex')}\n`);
  const { dir: cwd } = bench.project().put({ '.env': `DB_PASSWORD=${PASSWORD}\n${variables.join('')}` });
  const link = openLink(await warmHome(bench), cwd);
  bench.onClose(link.close);
  const ask = (text: string) => link.ask({ request: 'mask', cwd, texts: [text] });
  const large = Object.entries(texts()).map(([name, text]) => ({
    name: `1 MB of ${name}`,
    async run() {
      const reply = await ask(`${text}\n${secrets.npm_token} ${PASSWORD}`);
      assert(reply && 'stdout' in reply && JSON.parse(reply.stdout).kept[0].length > 2, 'It was not masked.');
    },
  }));
  const short = { name: 'a line of log, with no secret', run: (round: number) => ask(logLine(0, round)) };
  const rows = await measureInTurns(bench, 11, large);
  return [...rows.map((row) => ({ ...row, maxValue: MAX_MS })), ...(await measureInTurns(bench, 201, [short]))];
}
