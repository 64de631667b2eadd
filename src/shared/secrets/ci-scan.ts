import { posix } from 'node:path';
import { globMatcher } from '../globs.ts';
import { type CiStep, parseCiSteps } from './ci-steps.ts';

/** The files of a commit or of a folder. */
export interface FileTree {
  paths: readonly string[];
  read(path: string): Promise<string | undefined> | string | undefined;
}

const isCiFile = globMatcher([
  '.{github,gitea,forgejo}/workflows/*.{yml,yaml}',
  '.{gitlab-ci,travis,drone,woodpecker,cirrus}.{yml,yaml}',
  '.{circleci,buildkite,woodpecker,semaphore,azure-pipelines,azuredevops,pipelines}/**/*.{yml,yaml}',
  '{,.}{azure-pipelines,bitbucket-pipelines,cloudbuild,buildspec,appveyor}*.{yml,yaml}',
  '**/jenkinsfile*',
]);

const SCANNERS =
  'gitleaks|betterleaks|trufflehog|secretlint|detect-secrets|ggshield|gitguardian|git-secrets|talisman|' +
  'noseyparker|kingfisher|ripsecrets|secret[-_]detection';
const NAMES_SCANNER = new RegExp(`\\b(?:${SCANNERS})\\b`, 'i');
const IS_SCANNER = new RegExp(`^(?:${SCANNERS})(?:-hook|3|\\.exe)?$`, 'i');
const LOCAL_USE = /^[./]|^(?!https?:|Jobs\/|Security\/)[^@]*\.ya?ml$/;
const SCANNING_MODE =
  /^(?:git secrets --scan|trivy (?:fs|repo)\b(?!.*--scanners[ =](?!\S*secret))|semgrep .*p\/(?:secrets|gitleaks))/;
const NODE_RUNNER = /^(?:npx|bunx|node|yarn|pnpm(?: dlx| exec)?|npm exec)\s+(?:-\S*\s+)*/;
const STRUT_CI = /^(?:\S*\/)?strut(?:@\S+|\.js)? ci\s/;

const PREAMBLE = /^(?:[\s@({!-]|\w+=\S*|(?:if|then|do|else|sudo|time|exec|env|timeout \S+)\s)+/;
const LAUNCHER =
  /^(?:npx|bunx|uvx|pnpm|yarn|xargs|(?:npm|bundle|mise) exec|python\S* -m|(?:docker|podman|go|uv|pipx|poetry|pre-commit|nix) run)\s/;
const ONLY_PREPARES =
  /\s(?:install|add|setup|version|--version|--help|-h)(?:\s|$)|\/(?:setup|install)-|-(?:setup|installer)\b/;

const SHELL = /^(?:(?:ba|z)?sh|source|\.)\s+(?:-\S+\s+)*/;

function isSecretScan({ kind, text }: CiStep): boolean {
  if (ONLY_PREPARES.test(text)) return false;
  // A local action or template is judged by its content, not by its name.
  if (kind === 'use') return NAMES_SCANNER.test(text) && !LOCAL_USE.test(text);
  const command = text.replace(PREAMBLE, '');
  if (STRUT_CI.test(command.replace(NODE_RUNNER, ''))) return true;
  const program = posix.basename(command.split(/\s/)[0] ?? '');
  if (IS_SCANNER.test(program) || SCANNING_MODE.test(command)) return true;
  return LAUNCHER.test(command) && NAMES_SCANNER.test(command);
}

/** Tools that take their steps from a file which the command does not name. */
const RUNNERS: { command: RegExp; path: string; part?(name: string): RegExp }[] = [
  { command: /\bpre-commit(?: run|\/action)/, path: '.pre-commit-config.yaml' },
  {
    command: /\b(?:npm|pnpm|yarn|bun)(?: run)?(?: -\S+)* ([\w:-]+)/,
    path: 'package.json',
    part: (name) => new RegExp(String.raw`"scripts"[\s\S]*?"${name}"\s*:\s*"((?:\\.|[^"\\])*)`),
  },
  {
    command: /\bmake(?: -\S+)* ([\w-]+)/,
    path: 'Makefile',
    part: (target) => new RegExp(String.raw`^${target}:.*\r?\n((?:\t.*\r?\n?)+)`, 'm'),
  },
];

/** `files` is the chain of files, starting with a CI file, that leads to these steps. */
interface Source {
  files: string[];
  steps: CiStep[];
}

const sourceAt = async (path: string, tree: FileTree, part?: RegExp): Promise<Source> => {
  const text = (await tree.read(path)) ?? '';
  return { files: [path], steps: parseCiSteps(path, part ? (part.exec(text)?.[1] ?? '') : text) };
};

/** The scripts, local actions and included files that a step runs. */
function calledSources({ kind, text }: CiStep, tree: FileTree): Promise<Source[]> {
  const [named = ''] = text.replace(PREAMBLE, '').replace(SHELL, '').split(/\s/);
  const file = named.replace(/^\.?\//, '');
  const isNamed =
    kind === 'use' && file ? globMatcher([file, `${file}/action.{yml,yaml}`]) : (path: string) => path === file;
  const runners = RUNNERS.flatMap(({ command, path, part }) => {
    const match = command.exec(text);
    return match ? [sourceAt(path, tree, part?.(match[1] ?? ''))] : [];
  });
  return Promise.all([...tree.paths.filter(isNamed).map((path) => sourceAt(path, tree)), ...runners]);
}

/** The path of a CI file that runs a secret scan, followed by any files that it calls to do so. Undefined if none does. */
export async function findCiScan(tree: FileTree): Promise<string[] | undefined> {
  const queue = await Promise.all(tree.paths.filter(isCiFile).map((path) => sourceAt(path, tree)));
  const followed = new Set<string>();
  for (const { files, steps } of queue) {
    if (steps.some(isSecretScan)) return files;
    for (const step of steps) {
      if (followed.has(step.text)) continue;
      followed.add(step.text);
      for (const next of await calledSources(step, tree)) queue.push({ ...next, files: [...files, ...next.files] });
    }
  }
  return undefined;
}
