// Every call here works from gh 2.4 on. Two commands are avoided: `gh pr edit`, which before 2.82.1 asks for a field
// that GitHub has removed, and `gh auth status`, which fails if any other account of the person's has expired.
import type { Project } from '../../project/project.ts';
import { errorCode, Refused } from '../../shared/errors.ts';
import { formatProblem, type Problem, run } from '../../shared/problem.ts';
import { runProcess } from '../../shared/processes.ts';
import { sanitizeForPublishing } from './published-text.ts';

const TIMEOUT_SECONDS = 120;
const NOT_LOGGED_IN_EXIT_CODE = 4;
const BAD_LOGIN = /HTTP 401|Bad credentials/;
const UNKNOWN_HOST = /none of the git remotes|set the GH_HOST/;
const UNKNOWN_REPOSITORY = /Could not resolve to a Repository with the name '(.*?)'/;
/** The host in `https://user@host/path`, `ssh://user@host:22/path` or `user@host:path`. */
const HOST = /^(?:\w+:\/\/)?(?:[^/]*@)?(\w[\w.-]+)(?=:(?!\/\/)|(?<=:\/\/.*)\/)/;

interface PullRequest {
  url: string;
  body: string;
  isCrossRepository: boolean;
  headRepositoryOwner?: { login?: string };
}

/** The remote that the current branch is pushed to. */
async function pushRemote(project: Project): Promise<{ name?: string; url: string }> {
  const checkout = project.requireCheckout();
  const { remote: name } = await checkout.branch();
  return { name, url: (await checkout.worktree.config()).get(`remote.${name}.url`) ?? '' };
}

/** Runs gh with the caller's login, and resolves to what it printed or to why it failed. */
async function tryGh(project: Project, args: string[]): Promise<string | Problem> {
  const { root, caller } = project;
  const env = { ...caller.env, GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '' };
  const options = { cwd: root, env, seconds: TIMEOUT_SECONDS };
  const { exitCode, stdout, stderr, startError, stopped } = await runProcess('gh', args, options);
  if (exitCode === 0) return stdout.toString().trim();
  if (errorCode(startError) === 'ENOENT') {
    const next = `install it from https://cli.github.com and ${run('gh', 'auth', 'login')}`;
    return { problem: 'gh is not on PATH.', next };
  }

  const { name = 'origin', url } = await pushRemote(project);
  const host = HOST.exec(url)?.[1];
  // A name without a dot is an alias in the ssh configuration, which `gh auth login` does not read.
  const hostFlag = host?.includes('.') ? ['--hostname', host] : [];
  const logIn = `${run('gh', 'auth', 'login', ...hostFlag)} in a terminal`;
  const setUrl = run('git', 'remote', 'set-url', name, 'URL');
  if (exitCode === NOT_LOGGED_IN_EXIT_CODE || BAD_LOGIN.test(stderr))
    return { problem: `gh is not logged in to ${hostFlag[1] ?? 'GitHub'}.`, next: logIn };
  if (UNKNOWN_HOST.test(stderr)) {
    const problem = `The remote ${name} is not on a GitHub host that gh is logged in to.`;
    return { problem, next: host ? `${logIn} if ${host} is GitHub, or else ${setUrl}` : setUrl };
  }
  const repository = UNKNOWN_REPOSITORY.exec(stderr)?.[1];
  if (repository) {
    const problem = `gh's account cannot see the repository ${await sanitizeForPublishing(repository)}.`;
    return { problem, next: `${logIn} with an account that can, or ${setUrl}` };
  }
  const cause = stopped ? `no answer in ${TIMEOUT_SECONDS} seconds` : await sanitizeForPublishing(stderr);
  const command = ['gh', ...args.slice(0, args[0] === 'api' ? 1 : 2)].join(' ');
  return { problem: `${command} failed: ${cause.replace(/\.?$/, '.')}`, next: 'fix what it reports' };
}

/** Why no pull request could be opened from here, each as "PROBLEM. Next: FIX". It changes nothing on GitHub. */
export async function ghProblems(project: Project): Promise<string[]> {
  if (!(await pushRemote(project)).name)
    return [
      formatProblem({ problem: 'The repository has no remote.', next: run('git', 'remote', 'add', 'origin', 'URL') }),
    ];
  // With no argument, gh chooses the repository as it does for a pull request: by ssh aliases, forks and its default.
  const result = await tryGh(project, ['repo', 'view', '--json', 'url']);
  return typeof result === 'string' ? [] : [formatProblem(result)];
}

/** Only a person can log in, or knows the remote's URL. `retry` is the instruction that runs the step again. */
export const ghRefusal = (problem: string, retry: string): Refused =>
  new Refused(`${problem}, then ${retry}. Leave a login, an install or a URL to the person.`);

/** The arguments of `gh` that replace a pull request's body with the text of `file`. */
export function updateBodyArguments({ url }: PullRequest, file: string): string[] {
  const { hostname, pathname } = new URL(url);
  const endpoint = `repos${pathname.replace(/\/pull\/(\d+)$/, '/pulls/$1')}`;
  return ['api', endpoint, '--hostname', hostname, '--method', 'PATCH', '--field', `body=@${file}`, '--silent'];
}

/** GitHub's CLI, for a step. */
export class GitHubCli {
  constructor(
    private readonly project: Project,
    /** The instruction that retries the step. */
    private readonly retry: string,
  ) {}

  /** Resolves to what gh printed. Throws `Refused`, with advice, if it fails. */
  async run(args: string[]): Promise<string> {
    const result = await tryGh(this.project, args);
    if (typeof result === 'string') return result;
    throw ghRefusal(formatProblem(result), this.retry);
  }

  /** Ignores pull requests from other people's forks, which may have a branch of the same name. */
  async findOpenPullRequest(branch: string): Promise<PullRequest | undefined> {
    const fields = 'url,body,isCrossRepository,headRepositoryOwner';
    const printed = await this.run(['pr', 'list', '--head', branch, '--state', 'open', '--json', fields]);
    const listed: PullRequest[] = JSON.parse(printed);
    const owner = /([^/:]+)\/[^/]+\/?$/.exec((await pushRemote(this.project)).url)?.[1]?.toLowerCase();
    return listed.find((it) => !it.isCrossRepository || it.headRepositoryOwner?.login?.toLowerCase() === owner);
  }
}
