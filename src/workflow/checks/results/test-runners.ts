import type { FinishedCommand, RunnerReport } from './report-format.ts';

interface Runner {
  /** Matches a script that runs it. */
  command: RegExp;
  /** Matches output which shows that it started, even if strut's reporter was not loaded, as in a container. */
  banner: RegExp;
  /** Reads the report files that the runner writes by itself. Such a runner has no reporter in `reporters/`. */
  read?(finished: FinishedCommand): Promise<RunnerReport | undefined>;
}

const readJvm: Runner['read'] = async (finished) => (await import('./jvm-reports.ts')).readJvmReports(finished);

/** The keys are the names that the reporters write in their reports. */
export const TEST_RUNNERS: Record<string, Runner> = {
  'node:test': { command: /\b(node|tsx)\b[^\n;&|]* --test(?![\w-])/, banner: /^(TAP version|ℹ tests) \d/m },
  Vitest: { command: /\bvitest\b/, banner: / RUN +v\d|Test Files +\d/ },
  Jest: { command: /\bjest\b|\b(react-scripts|craco) test\b/, banner: /Test Suites: +\d/ },
  Mocha: { command: /(\b|_)mocha\b/, banner: /\d+ passing \(/ },
  pytest: { command: /\bpy\.?test\b/, banner: /= test session starts =|\d+ (passed|failed|errors?)\b.* in [\d.]+s/ },
  Go: { command: /\bgo test\b|\bgotestsum\b/, banner: /^(ok {2}|FAIL)\t/m },
  Cargo: { command: /\bcargo( \+\S+)? (test|t)\b/, banner: /^running \d+ tests?$/m },
  Maven: { command: /\bmvn[wd]?\b/, banner: / T E S T S$|--- (maven-)?(surefire|compiler)/m, read: readJvm },
  Gradle: { command: /\bgradlew?\b/, banner: /^(> Task )?[\w:-]*:(test|compileTest\w+)\b/m, read: readJvm },
  RSpec: { command: /\brspec\b/, banner: /\d+ examples?, \d+ failures?/ },
};

/** Matches a script that uses a well-known runner whose results strut cannot read. */
export const UNSUPPORTED_RUNNER_PATTERN =
  /(?<![\w./-])(ava|tape?|uvu|jasmine|karma|cypress|bats|unittest|nextest|cucumber(-js)?|(playwright|bun|deno|ng|rake|rails|manage\.py|dotnet) test)(?![\w.:/-])/;
