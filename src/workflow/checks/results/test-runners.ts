import type { RunnerReport } from './report-format.ts';

/** A test command that has ended. */
export interface FinishedCommand {
  /** The project's real path, or its copy's. */
  root: string;
  /** Where it ran, then where its Node processes did. */
  folders: [string, ...string[]];
  /** Without colour codes. */
  output: string;
  /** By the file system's clock. */
  startedMs: number;
}

interface Runner {
  /** Finds it in a script. */
  command: RegExp;
  /** Shows in the output that it started, also where no reporter reached it, as in a container. */
  banner: RegExp;
  /** For one that has no reporter in `reporters/`, because it leaves report files anyway. */
  read?(finished: FinishedCommand): Promise<RunnerReport | undefined>;
}

const readJvm: Runner['read'] = async (finished) => (await import('./jvm-reports.ts')).readJvmReports(finished);

/** By the name that each gives in its report. */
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

/** Finds in a script the well-known runners that strut cannot read. */
export const UNSUPPORTED_RUNNER_PATTERN =
  /(?<![\w./-])(ava|tape?|uvu|jasmine|karma|cypress|bats|unittest|nextest|cucumber(-js)?|(playwright|bun|deno|ng|rake|rails|manage\.py|dotnet) test)(?![\w.:/-])/;
