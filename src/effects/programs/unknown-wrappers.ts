// A program without a handler that is followed by a guarded command, as in `rtk git push`, is taken to run it.

import { entryForArg } from '../file-effects.ts';
import type { ProgramCall } from '../program-call.ts';

const names = (list: string) => new Set(list.split(/\s+/));

/** They show, search or pass on their words as text. */
const TEXT_PROGRAMS = names(`man tldr tlrc info whatis apropos cheat navi howdoi explainshell echo printf print which
  whereis type grep egrep rg ag ack fd fzf locate ls cat less say cowsay figlet banner logger wall notify-send
  terminal-notifier mail code open xdg-open claude codex gemini llm aider sgpt ollama pytest jest vitest mocha rspec
  shellcheck history compgen complete`);
/** The words after one of these are packages, topics or other data. */
const DATA_VERBS = names(`install uninstall reinstall add remove upgrade update search show info list help explain
  describe docs why new init create note log logs suggest ask lookup query check test completion`);
/** They run a command on another machine, in a container or in a repository of their own. */
const ELSEWHERE =
  names(`ssh mosh autossh sshpass tsh docker docker-compose podman podman-compose nerdctl finch kubectl oc
  k lxc incus multipass limactl lima colima vagrant adb wsl chroot nsenter machinectl heroku fly flyctl gcloud az aws
  ddev lando sail dokku kamal devcontainer minikube ansible pssh pdsh pass gopass chezmoi yadm`);
/** Their subcommands only look like programs. They start one only after a word such as `exec`. */
const WITH_SUBCOMMANDS =
  names(`docker docker-compose podman podman-compose nerdctl finch kubectl oc k helm aws gcloud az
  gsutil rclone mc s3cmd s5cmd azcopy b2 hdfs hadoop dbfs databricks bq vercel heroku fly flyctl wrangler firebase supabase
  terraform tofu pulumi npm pip pip3 gem cargo go brew apt apt-get dnf yum apk pacman snap make just task gradle mvn
  svn hg dvc jj ipfs vault consul etcdctl redis-cli psql mysql sqlite3 systemctl journalctl mpremote`);
const RUN_WORDS = names('-- exec run x proxy ssh execute-command');
const SCRIPT_OPTIONS = names('-c --command --run --exec');
/** A wrapper has few words of its own. */
const MAX_POSITION = 40;

/** Hardly anything else has these names. */
const DISTINCT_COMMAND =
  /^((git|gh|glab|jj) ([a-z]|-[CcRP] |--(no-|git-dir|work-tree|repo))|(rimraf|shred|sudo|xargs) |((ba|z|da)?sh|python[\d.]*|node) -[a-z]*[ce] |dd .*\bof=|rm -([a-z]*([rR]f|f[rR])|[rR] -f|f -[rR]))/;
/** These are also common names of subcommands, so they count only if they name a file that is there. */
const FILE_COMMANDS = names('rm mv cp cat head tail tee sed awk grep rg find truncate rsync');

export const runsElsewhere = (name: string): boolean => ELSEWHERE.has(name);

const baseName = (word: string) => word.replace(/^\/(usr\/)?(local\/)?s?bin\//, '');

/** The indexes of `argv` at which a command that the program starts may begin. */
export function commandPositions(name: string, argv: string[]): number[] {
  const positions: number[] = [];
  let mayStart = !WITH_SUBCOMMANDS.has(name);
  if (TEXT_PROGRAMS.has(name) || FILE_COMMANDS.has(name)) return [];
  for (const [at, word] of argv.slice(0, MAX_POSITION).entries()) {
    if (!at) continue;
    if (mayStart && !word.startsWith('-')) positions.push(at);
    const before = argv[at - 1] ?? '';
    // After `exec`, a word such as `test` is the name of a container.
    const isData = TEXT_PROGRAMS.has(word) || (DATA_VERBS.has(word) && !RUN_WORDS.has(before));
    if (isData && !/^--?\w[^=]*$/.test(before)) break;
    mayStart ||= RUN_WORDS.has(word);
  }
  return positions;
}

/** Simulates the guarded command among a program's arguments, if there is one. */
export function runGuardedCommand(call: ProgramCall): Promise<void> | undefined {
  const { name, argv } = call;
  if (ELSEWHERE.has(name) || WITH_SUBCOMMANDS.has(name)) return undefined;
  for (const at of commandPositions(name, argv)) {
    const [word, args, before] = [baseName(argv[at] ?? ''), argv.slice(at + 1), argv.slice(1, at)];
    if (ELSEWHERE.has(word) || WITH_SUBCOMMANDS.has(word)) return undefined;
    if (/\s/.test(word)) {
      if (SCRIPT_OPTIONS.has(before.at(-1) ?? '') && DISTINCT_COMMAND.test(word)) return call.runScript(word);
      continue;
    }
    const isFirst = at === 1 || RUN_WORDS.has(before.at(-1) ?? '');
    const namesFile = () => args.some((arg) => !arg.startsWith('-') && entryForArg(call, arg));
    if (
      DISTINCT_COMMAND.test([word, ...args.slice(0, 8)].join(' ')) ||
      (isFirst && FILE_COMMANDS.has(word) && namesFile())
    ) {
      const assignments = before.filter((it) => /^\w+=/.test(it)).map((it) => it.split(/=(.*)/s, 2));
      return call.spawn(argv.slice(at), { env: Object.fromEntries(assignments) });
    }
  }
  return undefined;
}
