// Adds a reporter to Jest's resolved configuration. A `--reporters` flag would replace the configured ones.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ignoreError } from '../../../../shared/errors.ts';
import { focus, isSelected } from './focus.ts';
import { isReportingEnabled, TestReportWriter } from './report.ts';

interface GlobalConfig {
  reporters?: [path: string, options: object][];
  listTests?: boolean;
  testSequencer: string;
}

interface JestConfig {
  readConfigs(...args: unknown[]): Promise<{ globalConfig: GlobalConfig }>;
}

const FOCUSED_CONFIG = { bail: 0, collectCoverage: false, coverageThreshold: undefined, passWithNoTests: true };

/** The sequencer gets the files last, after every filter and the choice of a shard. */
async function selectFilesIn(sequencer: string): Promise<void> {
  const exported = ignoreError(() => require(sequencer)) ?? (await import(`${pathToFileURL(sequencer)}`));
  const { prototype } = exported.default ?? exported;
  const { sort } = prototype;
  prototype.sort = async function (tests: unknown) {
    return (await sort.call(this, tests)).filter(({ path }: { path: string }) => isSelected(path));
  };
}

/** Wraps the exports of `jest-config`. */
export const instrumentJest = (exported: JestConfig): JestConfig =>
  Object.create(exported, {
    readConfigs: {
      enumerable: true,
      async value(...args: unknown[]) {
        const configs = await exported.readConfigs(...args);
        const { reporters = [['default', {}]], listTests } = configs.globalConfig;
        if (listTests || !isReportingEnabled()) return configs;
        const report = new TestReportWriter('Jest');
        // With no test file to run, Jest exits without making its reporters.
        const end = () => report.end();
        process.on('exit', end);
        const takeReport = () => {
          process.off('exit', end);
          return report;
        };
        // Not enumerable, as Jest copies its configuration to worker threads, which cannot receive a function.
        const options = Object.defineProperty({}, 'takeReport', { value: takeReport });
        const reporter = [join(__dirname, 'jest-reporter.cjs'), options];
        // If this fails, every file runs.
        if (focus?.files) await selectFilesIn(configs.globalConfig.testSequencer).catch(() => {});
        return {
          ...configs,
          globalConfig: Object.freeze({
            ...configs.globalConfig,
            // A script that asks for watch mode gets it even in CI, and would never end.
            watch: false,
            watchAll: false,
            ...(focus && FOCUSED_CONFIG),
            reporters: [...reporters, reporter],
          }),
        };
      },
    },
  });
