// Scans every text file under some folders, where any secret found counts as a false refusal. It prints no value.
// Usage: npx tsx bench/secret-false-alarms.ts [FOLDER...]
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../src/shared/files.ts';
import { findSecrets } from '../src/shared/secrets/scan.ts';

const FILES_PER_REFUSAL = 5000;

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['node_modules'];
const paths = folders
  .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .filter((path) => !/[\\/]\.git[\\/]/.test(path) && !readText(path, 8000)?.includes('\0'));

const total = { refused: 0, characters: 0, ms: 0 };
for (const path of paths) {
  const text = readText(path) ?? '';
  const start = performance.now();
  const [first] = await findSecrets(text, path);
  total.ms += performance.now() - start;
  total.characters += text.length;
  if (!first) continue;
  total.refused++;
  console.log(`${path}:${first.line} ${first.kind}`);
}

const megabytes = total.characters / 1e6;
console.log(
  `${total.refused} of ${paths.length} files refused; ${megabytes.toFixed(0)} MB at ${(total.ms / megabytes).toFixed(1)} ms per MB`,
);
process.exitCode = total.refused * FILES_PER_REFUSAL < paths.length ? 0 : 1;
