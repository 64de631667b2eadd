// Reads the JUnit XML that Maven and Gradle write. The files of earlier runs stay on disk, and have to be skipped.

import { basename, dirname, join } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { ignoreError } from '../../../shared/errors.ts';
import { listDir, readText, statOf } from '../../../shared/files.ts';
import { jvmErrors } from './diagnostics.ts';
import {
  type FinishedCommand,
  fullTestName,
  loadErrorResults,
  type RawTestResult,
  type RunnerReport,
} from './report-format.ts';

interface Failure {
  '@message'?: string;
  '@type'?: string;
}

interface TestCase {
  '@classname'?: string;
  '@name'?: string;
  failure?: Failure[];
  error?: Failure[];
  skipped?: unknown;
}

const SKIPPED_FOLDERS = /^(\..*|node_modules|src|(test-)?classes)$/;
const MODULE_OF_REPORT = /^(.*)\/(?:target|build)\//;
const LANGUAGES = { java: 'java', kotlin: 'kt', groovy: 'groovy', scala: 'scala' };

const CRASH =
  /The forked VM terminated.*|There was a timeout.* in the fork|Process 'Gradle Test Executor \d+' finished with non-zero.*/;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  htmlEntities: true,
  stopNodes: ['*.system-out', '*.system-err', '*.properties'],
  isArray: (name) => ['testcase', 'failure', 'error'].includes(name),
});

function* reportsUnder(dir: string): Generator<string> {
  for (const entry of listDir(dir)) {
    if (entry.isDirectory() && !SKIPPED_FOLDERS.test(entry.name)) yield* reportsUnder(join(dir, entry.name));
    else if (/^TEST-.*\.xml$/.test(entry.name)) yield join(dir, entry.name);
  }
}

function sourceOf(className: string, module: string): string | undefined {
  const path = className.replace(/\$.*/, '').replaceAll('.', '/');
  const candidates = listDir(join(module, 'src')).flatMap(({ name: sourceSet }) =>
    Object.keys(LANGUAGES).flatMap((language) =>
      Object.values(LANGUAGES).map((extension) => join(module, 'src', sourceSet, language, `${path}.${extension}`)),
    ),
  );
  return candidates.find((candidate) => statOf(candidate));
}

function resultsIn(path: string): RawTestResult[] {
  const cases = ignoreError((): TestCase[] => parser.parse(readText(path) ?? '').testsuite?.testcase ?? []);
  if (!cases) return [{ name: basename(path), outcome: 'failed', message: 'The report was cut short.' }];
  const module = MODULE_OF_REPORT.exec(path)?.[1] ?? dirname(path);
  const classes = new Set(cases.map((it) => it['@classname'] ?? ''));
  const sources = new Map([...classes].map((name) => [name, sourceOf(name, module)]));
  return cases.map(({ '@classname': className = '', '@name': name = '', failure, error, skipped }) => {
    const [problem] = failure ?? error ?? [];
    const outcome = problem !== undefined ? 'failed' : skipped !== undefined ? 'skipped' : 'passed';
    const message = problem?.['@message'] ?? problem?.['@type'];
    return { file: sources.get(className), name: fullTestName([className, name]), outcome, message };
  });
}

/** Gradle skips a task whose inputs have not changed, so that task's last report is still valid. */
function isUpToDate(report: string, { output }: FinishedCommand): boolean {
  const module = MODULE_OF_REPORT.exec(report)?.[1] ?? '';
  const isRootProject = listDir(module).some(({ name }) => name.startsWith('settings.gradle'));
  const upToDate = (project: string) => output.includes(`${project}:${basename(dirname(report))} UP-TO-DATE`);
  const asSubproject = !isRootProject && output.includes(`:${basename(module)}:`);
  return asSubproject ? upToDate(`:${basename(module)}`) : upToDate('Task ') || upToDate('\n');
}

/** Undefined if the build shows no sign of tests. */
export function readJvmReports(finished: FinishedCommand): RunnerReport | undefined {
  const { output, root, startedMs } = finished;
  const isCurrent = (path: string) => (statOf(path)?.mtimeMs ?? 0) >= startedMs || isUpToDate(path, finished);
  const tests = [...reportsUnder(root)].filter(isCurrent).sort().flatMap(resultsIn);
  const buildErrors = loadErrorResults(jvmErrors(output));
  const crash = CRASH.exec(output)?.[0].replace(/ Executor \d+/, ' Executor');
  if (crash) buildErrors.push({ outcome: 'failed', message: crash });
  if (!tests.length && !buildErrors.length && !/No tests to run|:test NO-SOURCE/.test(output)) return undefined;
  return { results: [...tests, ...buildErrors], stoppedEarly: buildErrors.length > 0 || /\. SKIPPED$/m.test(output) };
}
