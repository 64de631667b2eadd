// Runs `cargo test` and parses its text output, as stable Rust has no machine-readable test report.
import { spawn } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { readText, statOf } from '../../../../shared/files.ts';
import { tryParseJson } from '../../../../shared/json.ts';
import { rustErrors } from '../diagnostics.ts';
import { loadErrorResults } from '../report-format.ts';
import { parseCargoTestOutput, type TestBinary } from './cargo-output.ts';
import { focus } from './focus.ts';
import { TestReportWriter } from './report.ts';
import { captureStdout, forwardExitStatus, passThrough } from './wrapper.ts';

interface Metadata {
  workspace_root: string;
  packages: { targets: { name: string; src_path: string }[] }[];
}

/** The code does not compile even without its tests. An error in the tests says `(lib test)` instead. */
const BROKEN_SOURCE = /^error: could not compile \S+ \((lib|bin "[^"]+"|build script)\)/m;
const DOC_TEST = /^(.+?) - (.*?) ?\(line \d+\)/;

const args = process.argv.slice(2);
const command = args.find((arg) => !/^[-+]/.test(arg)) ?? '';
const toolchain = args.filter((arg, at) => at === 0 && arg.startsWith('+'));

function readMetadata(): Metadata {
  const manifest = args.filter((arg, at) => arg.startsWith('--manifest-path') || args[at - 1] === '--manifest-path');
  const metadata = ['metadata', '--no-deps', '--offline', '--format-version=1'];
  const json = captureStdout('cargo', [...toolchain, ...metadata, ...manifest]);
  return tryParseJson(json) ?? { workspace_root: resolve(), packages: [] };
}

/** Finds a test's file by following its module path, such as `cart::tests::adds`, from the crate's root file. */
function fileOf(test: string, rootFile: string): string {
  let [file, dir] = [rootFile, dirname(rootFile)];
  for (const module of test.split('::').slice(0, -1)) {
    dir = join(dir, module);
    file = [`${dir}.rs`, join(dir, 'mod.rs')].find((path) => statOf(path)) ?? file;
  }
  return file;
}

/** Finds a binary's root file. Cargo runs packages in order, so an ambiguous match is used up from `targets`. */
function takeRootFile({ crate, source, results }: TestBinary, targets: Metadata['packages'][0]['targets']) {
  const matches = targets.filter((it) => it.name.replaceAll('-', '_') === crate && it.src_path.endsWith(`/${source}`));
  const test = results[0]?.name ?? '';
  const target =
    matches.find((it) => readText(fileOf(test, it.src_path))?.includes(`fn ${test.split('::').at(-1)}`)) ?? matches[0];
  if (target && matches.length > 1) targets.splice(targets.indexOf(target), 1);
  return target?.src_path;
}

async function test(): Promise<void> {
  const report = new TestReportWriter('Cargo');
  // Drop --quiet, which hides test names. Merge stderr into stdout, to keep each binary's heading before its results.
  const verboseArgs = args.filter((arg) => arg !== '-q' && arg !== '--quiet');
  if (focus && !args.includes('--no-fail-fast'))
    verboseArgs.splice(verboseArgs.indexOf(command) + 1, 0, '--no-fail-fast');
  const child = spawn('sh', ['-c', 'exec cargo "$@" 2>&1', 'sh', ...verboseArgs], {
    stdio: ['inherit', 'pipe', 'inherit'],
  });
  let printed = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    printed += text;
    process.stdout.write(text);
  });
  const hasFailed = (await forwardExitStatus(child)) !== 0;
  const output = stripVTControlCharacters(printed);
  const { workspace_root: root, packages } = readMetadata();
  const targets = packages.flatMap((it) => it.targets);

  const binaries = parseCargoTestOutput(output);
  for (const binary of binaries) {
    const rootFile = takeRootFile(binary, targets);
    for (const { name = '', ...result } of binary.results) {
      const [, path, item] = DOC_TEST.exec(name) ?? [];
      if (path) report.add({ ...result, file: resolve(root, path), name: `doc ${item}`.trim() });
      else report.add({ ...result, file: rootFile && fileOf(name, rootFile), name });
    }
  }
  const errors = hasFailed && !binaries.length ? rustErrors(output) : [];
  for (const result of loadErrorResults(errors.map(([path, text]) => [resolve(root, path), text])))
    report.add(BROKEN_SOURCE.test(output) ? { ...result, loadError: 'other' } : result);
  const runsAllBinaries = verboseArgs.includes('--no-fail-fast') && binaries.length > 0;
  report.end((hasFailed && !runsAllBinaries) || binaries.some(({ hasCrashed }) => hasCrashed));
}

if (['test', 't'].includes(command) && !args.includes('--no-run') && !args.includes('--list')) test();
else passThrough('cargo', args);
