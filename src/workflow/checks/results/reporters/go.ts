// Runs `go test` with -json, and prints what it would have printed without that flag.
import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { tryParseJson } from '../../../../shared/json.ts';
import { goErrors } from '../diagnostics.ts';
import { loadErrorResults } from '../report-format.ts';
import { focus } from './focus.ts';
import { GoCommand, testFunctionsIn } from './go-command.ts';
import { type GoEvent, type GoResult, GoResults } from './go-events.ts';
import { runFocused } from './go-focus.ts';
import { TestReportWriter } from './report.ts';
import { forwardExitStatus, passThrough } from './wrapper.ts';

const args = process.argv.slice(2);
const command = new GoCommand(args);
const { chdirArgs } = command;

/** Maps each `PACKAGE.TestName` to the file that declares it. */
function testFiles(packages: string[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const [name, dir] of command.listPackages(packages))
    for (const test of testFunctionsIn(dir)) files.set(`${name}.${test.name}`, test.file);
  return files;
}

async function runOnce(report: TestReportWriter, testArgs: string[], isNew = (_result: GoResult) => true) {
  const results = new GoResults(focus !== null);
  const [wantsJson, isVerbose] = [command.hasFlag('json'), command.hasFlag('v|test\\.v|bench|fuzz')];
  const withJson = [...chdirArgs, 'test', '-json', ...testArgs];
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
  for (const { package: name, test, ...result } of results.all.filter(isNew)) {
    const file = files.get(`${name}.${test?.split('/')[0] ?? 'TestMain'}`);
    report.add({ ...result, file, name: file && test ? test : `${name} ${test ?? ''}`.trim() });
  }
  const errors = hasFailed ? goErrors(compilerOutput) : [];
  const loadErrors = loadErrorResults(errors.map(([path, text]) => [resolve(chdirArgs[1] ?? '', path), text]));
  for (const result of loadErrors) report.add(result);
  for (const name of loadErrors.length ? [] : results.unbuiltPackages)
    report.add({ name, outcome: 'failed', message: compilerOutput, loadError: 'other' });
  return results;
}

async function test(): Promise<void> {
  const report = new TestReportWriter('Go');
  if (focus) return report.end(await runFocused(command, runOnce.bind(null, report)));
  const { crashes, unbuiltPackages } = await runOnce(report, command.testArgs);
  report.end(crashes.size > 0 || unbuiltPackages.length > 0 || (process.exitCode !== 0 && command.hasFlag('failfast')));
}

if (command.isTest && !command.hasFlag('c|n|h|help|list')) test();
else passThrough('go', args);
