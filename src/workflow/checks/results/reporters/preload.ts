// NODE_OPTIONS loads this into each Node process of a test command, down to the runner's main process.
import { ChildProcess } from 'node:child_process';
import { appendFileSync, existsSync, realpathSync } from 'node:fs';
import Module from 'node:module';
import { join, resolve } from 'node:path';
import { env } from 'node:process';
import { isMainThread } from 'node:worker_threads';
import { applyEnvAdditions, WORKING_DIRS_FILE } from '../report-format.ts';
import { focusNodeProgram } from './checkers.ts';
import { focus, isInUnselectedPackage } from './focus.ts';
import { instrumentJest } from './jest.ts';
import { instrumentMocha, instrumentMochaFileSearch, instrumentParallelMocha } from './mocha.ts';
import { instrumentNodeTest } from './node-test.ts';
import { disableNestedReporting, envAdditions, isReportingEnabled, TestReportWriter } from './report.ts';
import { instrumentVitest } from './vitest.ts';

/** Runners that are recognised by the path of Node's main script. */
const PROGRAMS: [RegExp, (main: string) => void][] = [
  [/\/vitest\/vitest\.mjs$/, instrumentVitest],
  // strut cannot read these. A runner that their tests start must not be mistaken for the command's own.
  [/\/node_modules\/(ava|tap|tape|uvu|jasmine|karma|cypress|playwright|@playwright\/test)\//, disableNestedReporting],
];

/** Runners that take long to start, which a focused run spares a package that has no selected file. */
const SLOW_TO_START = {
  Vitest: /\/vitest\/vitest\.mjs$/,
  Jest: /\/jest(-cli)?\/bin\/jest\.js$/,
  Mocha: /\/mocha\/bin\//,
};

function exitIfNothingIsSelected(main: string): void {
  const [runner] = Object.entries(SLOW_TO_START).find(([, pattern]) => pattern.test(main)) ?? [];
  if (!runner || !isInUnselectedPackage()) return;
  new TestReportWriter(runner).end();
  process.exit(0);
}

/** Runners that are recognised by a CommonJS module, since other programs embed them. Each entry wraps the exports. */
const MODULES: [RegExp, (exported: never) => unknown][] = [
  [/\/jest-config\/build\/index\.js$/, instrumentJest],
  [/\/mocha\/lib\/mocha\.c?js$/, instrumentMocha],
  [/\/mocha\/lib\/nodejs\/parallel-buffered-runner\.c?js$/, instrumentParallelMocha],
  [/\/mocha\/lib\/cli\/collect-files\.c?js$/, instrumentMochaFileSearch],
];

function instrumentModules(): void {
  const loader = Module.prototype as Module & { load(path: string): void };
  const { load } = loader;
  loader.load = function (...args) {
    load.apply(this, args);
    const instrument = MODULES.find(([pattern]) => pattern.test(args[0]))?.[1];
    try {
      if (instrument) this.exports = instrument(this.exports as never);
    } catch {
      // A version with different internals still runs, and counts as an unknown runner.
    }
  };
}

/** Restores strut's variables in children: cross-env replaces NODE_OPTIONS, and Yarn puts its `node` first on PATH. */
function keepAdditionsInChildren(): void {
  applyEnvAdditions(env, envAdditions);
  const child = ChildProcess.prototype as ChildProcess & { spawn(options: { envPairs?: string[] }): unknown };
  const { spawn } = child;
  child.spawn = function (options) {
    const variables = Object.fromEntries((options.envPairs ?? []).map((pair) => pair.split(/=(.*)/s, 2)));
    if (isReportingEnabled() && variables.PATH) {
      applyEnvAdditions(variables, envAdditions);
      options.envPairs = Object.entries(variables).map((pair) => pair.join('='));
    }
    return spawn.call(this, options);
  };
}

if (isMainThread && isReportingEnabled()) {
  appendFileSync(join(__dirname, WORKING_DIRS_FILE), `${resolve()}\n`);
  keepAdditionsInChildren();
  instrumentNodeTest();
  instrumentModules();
  const [, program = ''] = process.argv;
  const main = existsSync(program) ? realpathSync(program) : program;
  if (focus) {
    focusNodeProgram(main);
    exitIfNothingIsSelected(main);
  }
  PROGRAMS.find(([pattern]) => pattern.test(main))?.[1](main);
}
