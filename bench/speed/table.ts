import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';

export interface Row {
  name: string;
  value: number;
  unit?: 'ms' | 'MB';
  /** The reference, measured in the same run. */
  against?: Pick<Row, 'name' | 'value'>;
  /** The highest ratio to the reference that meets the target. */
  most?: number;
  /** A target for the value itself. */
  under?: number;
}

export const counted = (count: number): string => count.toLocaleString('en');

export const heading = (): string =>
  [
    `${availableParallelism()} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, ` +
      `${process.platform} ${process.arch}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)} at the start`,
    '',
    '| Group | Row | Median | Ratio | Reference | Target |',
    '|---|---|--:|--:|---|---|',
  ].join('\n');

export function line(group: string, { name, value, unit = 'ms', against, most, under }: Row, quick: boolean): string {
  const ratio = against && value / against.value;
  const outcome = (met: boolean) => (quick ? 'not judged' : met ? 'met' : '**missed**');
  const targets = [
    most && ratio !== undefined && `≤ ${most} ×: ${outcome(ratio <= most)}`,
    under && `< ${under} ${unit}: ${outcome(value < under)}`,
  ];
  const cells = [group, name, `${value.toFixed(1)} ${unit}`, ratio?.toFixed(2), against?.name];
  return `| ${[...cells, targets.filter(Boolean).join('; ')].join(' | ')} |`;
}
