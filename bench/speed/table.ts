import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';

export interface Row {
  name: string;
  value: number;
  unit?: 'ms' | 'MB';
  /** The reference, measured in the same run. */
  reference?: Pick<Row, 'name' | 'value'>;
  /** The highest ratio to the reference that meets the target. */
  maxRatio?: number;
  /** A target for the value itself. */
  maxValue?: number;
}

export const formatCount = (count: number): string => count.toLocaleString('en');

export const heading = (): string =>
  [
    `${availableParallelism()} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, ` +
      `${process.platform} ${process.arch}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)} at the start`,
    '',
    '| Group | Row | Median | Ratio | Reference | Target |',
    '|---|---|--:|--:|---|---|',
  ].join('\n');

export function line(
  group: string,
  { name, value, unit = 'ms', reference, maxRatio, maxValue }: Row,
  quick: boolean,
): string {
  const ratio = reference && value / reference.value;
  const outcome = (met: boolean) => (quick ? 'not judged' : met ? 'met' : '**missed**');
  const targets = [
    maxRatio && ratio !== undefined && `≤ ${maxRatio} ×: ${outcome(ratio <= maxRatio)}`,
    maxValue && `< ${maxValue} ${unit}: ${outcome(value < maxValue)}`,
  ];
  const cells = [group, name, `${value.toFixed(1)} ${unit}`, ratio?.toFixed(2), reference?.name];
  return `| ${[...cells, targets.filter(Boolean).join('; ')].join(' | ')} |`;
}
