// The test configuration in a package.json.
import { tryParseJson } from '../../../shared/json.ts';
import { nodeStack } from '../stacks/node.ts';

type Manifest = Record<string, unknown>;

const RUNNER_KEYS = ['jest', 'mocha', 'vitest', 'ava', 'tap'];
const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)\b|--run\b/;

const isObject = (value: unknown): value is Manifest => typeof value === 'object' && value !== null;

function parse(text: string | undefined): Manifest | undefined {
  const value = tryParseJson(text?.replace(/^\uFEFF/, ''));
  return isObject(value) ? value : undefined;
}

const scriptsOf = ({ scripts }: Manifest): Manifest => (isObject(scripts) ? scripts : {});

function calls(text: string, name: string): boolean {
  const words = RUNS_SCRIPTS.test(text) ? (text.match(/[\w:.*/-]+/g) ?? []) : [];
  return words
    .map((word) => word.replace(/^npm:/, ''))
    .some((word) =>
      /:\*+$/.test(word)
        ? name.startsWith(word.replace(/\*+$/, ''))
        : [word, `pre${word}`, `post${word}`].includes(name),
    );
}

/** The test script and those that `command` calls, with every script that they call in turn. */
function testScripts(manifest: Manifest, command = ''): Manifest {
  const scripts = scriptsOf(manifest);
  const callers = new Set([command, `npm run ${scripts.test ? 'test' : 'test:unit'}`]);
  const called: Manifest = {};
  for (const caller of callers) {
    for (const [name, script] of Object.entries(scripts)) {
      if (!calls(caller, name)) continue;
      called[name] = `${script}`.trim();
      callers.add(`${script}`);
    }
  }
  return called;
}

/** The list of workspaces decides which tests run only if the test script goes through them. */
function settingKeys(scripts: Manifest): string[] {
  const runsWorkspaces = Object.values(scripts).join('\n').match(`${nodeStack.workspace_script}`);
  return runsWorkspaces ? [...RUNNER_KEYS, 'workspaces'] : RUNNER_KEYS;
}

/** Undefined if the text is not a manifest. */
export function manifestTestConfig(text: string, command?: string): Manifest | undefined {
  const manifest = parse(text);
  if (!manifest) return undefined;
  const scripts = testScripts(manifest, command);
  const settings = Object.fromEntries(settingKeys(scripts).map((key) => [key, manifest[key]]));
  return { ...settings, scripts: Object.keys(scripts).length ? scripts : undefined };
}

/** Scripts that only the branch has are kept, unless its tests run them. */
export function manifestWithTestConfig(baseText: string | undefined, branchText: string | undefined) {
  const [base, branch] = [parse(baseText ?? '{}'), parse(branchText)];
  if (!base || !branch) return baseText;
  const forTests = testScripts(branch);
  const others = Object.entries(scriptsOf(branch)).filter(([name]) => !Object.hasOwn(forTests, name));
  const settings = Object.fromEntries(settingKeys(testScripts(base)).map((key) => [key, base[key]]));
  const scripts = { ...Object.fromEntries(others), ...scriptsOf(base) };
  return `${JSON.stringify({ ...branch, ...settings, scripts }, null, 2)}\n`;
}
