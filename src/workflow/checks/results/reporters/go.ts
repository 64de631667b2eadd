// Runs `go test` with -json, and prints what it would have printed without that flag.
import { spawn } from 'node:child_process';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { listDir, readText } from '../../../../shared/files.ts';
import { tryParseJson } from '../../../../shared/json.ts';
import { goErrors } from '../diagnostics.ts';
import { loadErrorResults } from '../report-format.ts';
import { type GoEvent, GoResults } from './go-events.ts';
import { TestReportWriter } from './report.ts';
import { captureStdout, forwardExitStatus, passThrough } from './wrapper.ts';

const args = process.argv.slice(2);
const hasFlag = (names: string) => args.some((arg) => new RegExp(`^--?(${names})(=(?!false).*)?$`).test(arg));
const chdirArgs = args[0] === '-C' ? args.slice(0, 2) : [];

/** Maps each `PACKAGE.TestName` to the file that declares it, as Go's events name no file. */
function testFiles(packages: string[]): Map<string, string> {
  const files = new Map<string, string>();
  const format = '{{.ImportPath}}\t{{.Dir}}';
  const listed = captureStdout('go', [...chdirArgs, 'list', '-e', '-find', '-f', format, ...packages]);
  for (const [name, dir = ''] of listed.split('\n').map((line) => line.split('\t')))
    for (const file of listDir(dir).flatMap((it) => (it.name.endsWith('_test.go') ? join(dir, it.name) : [])))
      for (const [, test] of (readText(file) ?? '').matchAll(/^func (\w+)\(/gm)) files.set(`${name}.${test}`, file);
  return files;
}

async function test(): Promise<void> {
  const report = new TestReportWriter('Go');
  const results = new GoResults();
  const [wantsJson, isVerbose] = [hasFlag('json'), hasFlag('v|test\\.v|bench|fuzz')];
  const withJson = [...chdirArgs, 'test', '-json', ...args.slice(chdirArgs.length + 1)];
  const child = spawn('go', withJson, { stdio: ['inherit', 'pipe', 'pipe'] });
  let compilerOutput = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    compilerOutput += text;
    process.stderr.write(text);
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    const event: GoEvent = tryParseJson(line) ?? { Action: 'output', Output: `${line}\n` };
    const isCompiler = event.Action === 'build-output';
    if (isCompiler) compilerOutput += event.Output;
    const quietText = isCompiler ? event.Output : results.handleEvent(event);
    const text = wantsJson ? `${line}\n` : isVerbose ? event.Output : quietText;
    if (text) (isCompiler && !wantsJson ? process.stderr : process.stdout).write(text);
  });
  const hasFailed = (await forwardExitStatus(child)) !== 0;

  const files = testFiles([...new Set(results.all.map((result) => result.package))]);
  for (const { package: name, test, ...result } of results.all) {
    const file = files.get(`${name}.${test?.split('/')[0] ?? 'TestMain'}`);
    report.add({ ...result, file, name: file && test ? test : `${name} ${test ?? ''}`.trim() });
  }
  const errors = hasFailed ? goErrors(compilerOutput) : [];
  const loadErrors = loadErrorResults(errors.map(([path, text]) => [resolve(chdirArgs[1] ?? '', path), text]));
  for (const result of loadErrors) report.add(result);
  for (const name of loadErrors.length ? [] : results.unbuiltPackages)
    report.add({ name, outcome: 'failed', message: compilerOutput, loadError: 'other' });
  report.end(results.hasCrashed || results.unbuiltPackages.length > 0 || (hasFailed && hasFlag('failfast')));
}

if (args[chdirArgs.length] === 'test' && !hasFlag('c|n|h|help|list')) test();
else passThrough('go', args);
