// Whether two commands do the same checking, however each is spelled.

import { posix } from 'node:path';
import type { LineCommand } from './command-line.ts';

const LAUNCHER =
  /^(?:timeout(?: -\S+)* [\d.]+[smh]?|time|env|cross-env|npx(?: --no-install| -y| --yes)?|bunx|(?:npm|pnpm|yarn|bundle) exec(?: --)?|(?:uv|poetry|pdm|pipenv) run|(?:\S*\/)?python[\d.]* -m|\S*\/?python[\d.]*(?= \S*manage\.py)) /;
const SCRIPT =
  /^(?:(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run(?:-script)?)?|bun run|node --run)(?: -s| --silent)? (?!-)/;
const ALIASES: Record<string, string> = { mvnw: 'mvn', gradlew: 'gradle', 'py.test': 'pytest' };

/** The options that leave no test out. Most are for one program, since `-v` makes many print their version and stop. */
const HARMLESS: Record<string, string> = {
  '': '--|--silent|--quiet|--verbose|--(no-)?colou?r(=\\w+)?|--(test-)?reporter[= ][\\w-]+|--(no-)?coverage|--run|--ci|--runInBand|--bail|--watch(All)?=false|--no-watch',
  pytest:
    '-[qvxsl]+|-r\\w+|--tb[= ]\\w+|--no-header|--disable-warnings|--(maxfail|durations)[= ]\\d+|-n ?(auto|\\d+)|--cov(-report)?=\\S+|\\.',
  go: '-v|-race|-cover|-failfast|-count[= ][1-9]\\d*|-timeout[= ]\\w+',
  cargo: '-[qv]|--no-fail-fast|--locked|--offline|--nocapture|--all-features',
  mvn: '-[Bqo]|--batch-mode|-ntp|--fail-at-end|clean',
  gradle: '-q|--no-daemon|--console[= ]\\w+|--continue|--offline|clean',
  rspec: '-f ?[dp]|--format[= ](documentation|progress)|--fail-fast',
  dotnet: '--nologo|--no-restore|(-v|--verbosity) \\w+',
  vitest: 'run',
};

const HARMLESS_VARIABLE =
  /^(CI|NO_COLOR|FORCE_COLOR|TERM|LANG|LC_ALL|RUST_BACKTRACE|PYTHON(UNBUFFERED|DONTWRITEBYTECODE))$/;

/** A package script starts with this, whichever package manager runs it. */
export const RUN_SCRIPT = 'run ';

/** A command without its launcher and harmless options. Any other variable or option stays, and so makes it differ. */
export function plainForm({ words, variables }: LineCommand): string {
  let text = words.join(' ');
  const harmlessSetting = (word: string) => (HARMLESS_VARIABLE.test(word.split('=')[0] as string) ? '' : word);
  while (LAUNCHER.test(text)) text = text.replace(LAUNCHER, '').replace(/^\w+=\S* /, harmlessSetting);
  text = text.replace(/^(p?npm) t(?= |$)/, '$1 test').replace(SCRIPT, RUN_SCRIPT);
  const [path = '', ...args] = text.split(' ');
  const isInstalledTool = /(^|\/)\.?bin\/[^/]+$|\/(mvnw|gradlew|manage\.py)$/.test(path);
  const name = isInstalledTool ? posix.basename(path) : path;
  const program = ALIASES[name] ?? name;
  const options = [HARMLESS[''], Object.hasOwn(HARMLESS, program) && HARMLESS[program]].filter(Boolean).join('|');
  const rest = ['', ...args].join(' ').replace(new RegExp(` (?:${options})(?= |$)`, 'g'), '');
  const settings = variables.filter((variable) => !HARMLESS_VARIABLE.test(variable)).map((variable) => ` ${variable}=`);
  return program + rest.replace(/ --all(?= |$)/, program === 'cargo' ? ' --workspace' : '$&') + settings.join('');
}

/** The program of a plain form, with its subcommand or script if it takes one. */
export const toolOf = (form: string): string | undefined =>
  /^(?:(?:run|go|cargo|mvn|gradle|dotnet|make|rake|ruff|biome) )?\S+/.exec(form)?.[0];
