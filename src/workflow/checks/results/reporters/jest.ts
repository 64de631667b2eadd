// Adds a reporter to Jest's resolved configuration. A `--reporters` flag would replace the configured ones.
import { join } from 'node:path';
import { isReportingEnabled, TestReportWriter } from './report.ts';

interface GlobalConfig {
  reporters?: [path: string, options: object][];
  listTests?: boolean;
}

interface JestConfig {
  readConfigs(...args: unknown[]): Promise<{ globalConfig: GlobalConfig }>;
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
        return {
          ...configs,
          globalConfig: Object.freeze({ ...configs.globalConfig, reporters: [...reporters, reporter] }),
        };
      },
    },
  });
