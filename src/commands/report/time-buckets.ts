// Divides a time range into periods that start at round local times, such as the hour or midnight.
const MAX_PERIODS = 48;
const MIN_PERIODS = 12;

interface Unit {
  name: string;
  /** The start of the period that is `back` periods before the one that holds `date`. */
  start(date: Date, back: number): Date;
}

const day = (date: Date, shift: number) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + shift);

const minutes = (name: string, size: number): Unit => ({
  name,
  start(date, back) {
    const past = ((date.getMinutes() % size) * 60 + date.getSeconds()) * 1000 + date.getMilliseconds();
    return new Date(date.getTime() - past - back * size * 60_000);
  },
});

const UNITS: Unit[] = [
  minutes('minute', 1),
  minutes('10 minutes', 10),
  minutes('hour', 60),
  {
    name: '6 hours',
    start: (date, back) => new Date(day(date, 0).setHours((Math.floor(date.getHours() / 6) - back) * 6)),
  },
  { name: 'day', start: (date, back) => day(date, -back) },
  { name: 'week', start: (date, back) => day(date, -((date.getDay() + 6) % 7) - 7 * back) },
  { name: 'month', start: (date, back) => new Date(date.getFullYear(), date.getMonth() - back) },
];

/** `starts` says when each period starts, oldest first. Anything earlier is counted in the first. */
export function buildTimeBuckets(from: number, to: number) {
  const end = new Date(to);
  const { name, start } =
    UNITS.find((unit) => unit.start(end, MAX_PERIODS - 1).getTime() <= from) ?? (UNITS.at(-1) as Unit);
  const starts: number[] = [];
  while (starts.length < MIN_PERIODS || (starts.length < MAX_PERIODS && (starts[0] ?? 0) > from)) {
    starts.unshift(start(end, starts.length).getTime());
  }
  return { unit: name, starts };
}
