import type { Project } from '../../project/project.ts';
import { errorCode, Refused } from '../../shared/errors.ts';
import { runProcess } from '../../shared/processes.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';

const TIMEOUT_SECONDS = 120;
const NOT_LOGGED_IN_EXIT_CODE = 4;
const BAD_LOGIN = /HTTP 401|Bad credentials/;

interface PullRequest {
  url: string;
  body: string;
  isCrossRepository: boolean;
  headRepositoryOwner?: { login?: string };
}

/** GitHub's CLI, with the caller's login. */
export class GitHubCli {
  constructor(
    private readonly project: Project,
    /** The instruction that retries the step. Each refusal ends with it. */
    private readonly retry: string,
  ) {}

  /** Resolves to what gh printed. Throws `Refused`, with advice, if it fails. */
  async run(args: string[]): Promise<string> {
    const { root, caller } = this.project;
    const env = { ...caller.env, GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '' };
    const options = { cwd: root, env, seconds: TIMEOUT_SECONDS };
    const { exitCode, stdout, stderr, startError, stopped } = await runProcess('gh', args, options);
    if (exitCode === 0) return stdout.toString().trim();
    const refused = (problem: string, next: string) => new Refused(`${problem} Next: ${next}, then ${this.retry}`);
    if (errorCode(startError) === 'ENOENT')
      throw refused('gh is not on PATH.', 'ask the person to install it from https://cli.github.com and log in');
    if (exitCode === NOT_LOGGED_IN_EXIT_CODE || BAD_LOGIN.test(stderr))
      throw refused('gh is not logged in.', 'ask the person to run `gh auth login` in their own terminal');
    const cause = stopped ? `no answer in ${TIMEOUT_SECONDS} seconds` : (await maskSecrets(stderr)).trim();
    throw refused(`gh ${args.slice(0, 2).join(' ')} failed: ${cause.replace(/\.?$/, '.')}`, 'fix that');
  }

  /** Ignores pull requests from other people's forks, which may have a branch of the same name. */
  async findOpenPullRequest(branch: string, remoteUrl: string): Promise<PullRequest | undefined> {
    const fields = 'url,body,isCrossRepository,headRepositoryOwner';
    const printed = await this.run(['pr', 'list', '--head', branch, '--state', 'open', '--json', fields]);
    const listed: PullRequest[] = JSON.parse(printed);
    const owner = /([^/:]+)\/[^/]+\/?$/.exec(remoteUrl)?.[1]?.toLowerCase();
    return listed.find((it) => !it.isCrossRepository || it.headRepositoryOwner?.login?.toLowerCase() === owner);
  }
}
