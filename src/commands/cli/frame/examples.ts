import type { Command } from 'commander';
import { commandKey, fullCommandName } from './command-tree.ts';

/** By command: example arguments, and what they do. A parent command shows the first example of each subcommand. */
const EXAMPLES: Record<string, [words: string, does: string][]> = {
  '': [
    ['init', 'set up this repository'],
    ['doctor', 'prove that the gates work'],
    ['status', 'what is refused now, and why'],
    ["explain 'git push --force'", 'try a command on the gates'],
    ['tasks --help', 'each command has its own help and examples'],
  ],
  status: [
    ['', 'what is refused now, and why'],
    ['--json', 'the same, for a script'],
  ],
  explain: [
    ["'git push --force'", 'a shell command'],
    ['--write src/cart.js', 'a write to a file'],
    ["--powershell 'Remove-Item -Recurse src'", 'a PowerShell command'],
  ],
  init: [
    ['', 'a policy file and a secret scan for CI'],
    ['--kit --dry-run', 'see what the whole kit would add'],
    ['--git-hooks', 'also check the commits and pushes of any other agent'],
  ],
  ci: [
    ['--base origin/main', "check this branch's commits"],
    ['--base origin/main --format github', 'as annotations on the pull request'],
    ['--base origin/main --prove', 'also run the tests, and prove HEAD'],
  ],
  'git-hook': [['pre-commit', 'check what is staged']],
  branch: [
    ['001-cart', 'start work on a feature'],
    ['fix/rounding --worktree', 'in a folder of its own, for a second tab'],
  ],
  'spec new': [
    ['', 'named after the branch'],
    ['coupons', 'under another name'],
  ],
  'spec use': [['001', 'use the spec with that number']],
  'spec lint': [
    ['', "check the branch's spec"],
    ['specs/001-cart', 'check another'],
  ],
  'spec trace': [
    ['', 'which requirements have a passing test'],
    ['--trust', 'each MUST NEVER needs a test too'],
  ],
  'tasks next': [['', 'take the first free task']],
  'tasks claim': [
    ['T003', 'take that task'],
    ['T003 --session nightly --pid 4242', 'from a script, until that process ends'],
  ],
  'tasks release': [
    ['', 'give back all that you hold'],
    ['T003', 'give back one'],
  ],
  'tasks done': [['', 'mark the task that you hold as done']],
  'tasks status': [['', 'every task, and who holds it']],
  'tasks stats': [['--json', 'contention and times, for a script']],
  prove: [
    ['', 'before a pull request or a merge'],
    ['--all', 'find every changed function that no test holds'],
  ],
  verify: [
    ['', 'every check'],
    ['lint test', 'only these'],
    ['--list', 'what would run, and why'],
  ],
  restore: [['tests/cart.test.js', 'undo a change that you made']],
  undo: [
    ['', 'what calls have deleted or discarded'],
    ['last', 'bring back the newest'],
  ],
  'workflow list': [['', 'what can be started here']],
  'workflow start': [
    ['feature', 'spec, tests, code, pull request'],
    ["strut --change 'Add coupons to the cart'", 'the pipeline of agents'],
  ],
  'workflow next': [['', 'what to do now']],
  'workflow status': [['', 'what the current step still needs']],
  'workflow complete': [['', 'check the step, and move on']],
  'workflow graph': [['feature', 'a flowchart to paste into Markdown']],
  'workflow back': [["tests --reason 'Wrong total'", 'reopen the step named tests']],
  'workflow halt': [["--reason 'QUESTION: Round up or down?'", 'wait for the person']],
  'workflow exclude': [['notes.txt', "keep the person's uncommitted file out of the run"]],
  'workflow include': [['src/cart.js', 'let the run change, review and commit it']],
  'workflow reset': [['', 'give up the run']],
  'workflow validate': [
    ['', 'every workflow'],
    ['workflows/release.yml', 'one file'],
  ],
  'workflow new': [['release --from cli-tool', 'write workflows/release.yml']],
  loop: [
    ['docs/coupons', 'from those documents to a draft pull request'],
    ['--resume --approve', 'approve what it waits on, and continue'],
    ['--list', 'the loops of this project'],
  ],
  selftest: [['', 'watch the loop work']],
  'fleet claim': [['T003', 'no other machine gets that task']],
  'fleet spec-claim': [['coupons', 'no other machine writes that spec']],
  'fleet release': [
    ['T003 --done', 'it is finished'],
    ['T003 --force', 'free it, whoever holds it'],
  ],
  'fleet heartbeat': [['', 'keep your leases']],
  'fleet status': [['', 'the leases of all machines']],
  'fleet metrics': [['--json', 'contention and times, for a script']],
  log: [
    ['', "this project's latest decisions"],
    ['--decision deny --since 2h', 'recent refusals'],
    ['--all --follow', 'every project, as it happens'],
    ['--verify', 'has anyone changed the log?'],
  ],
  stats: [
    ['', 'which gates refuse, and how long they take'],
    ['--all --since 7d', 'a week of every project'],
  ],
  prune: [['--dry-run', 'see what has expired']],
  replay: [
    ['session.jsonl', 'what the guards would have said'],
    ['~/.claude/projects --policy draft.yml', 'try a policy on all past sessions'],
  ],
  report: [
    ['', "a page on this project's work"],
    ['--all --out strut.html', 'on every project, in that file'],
  ],
  doctor: [
    ['', 'is strut working?'],
    ['--fix', 'repair what is safe to repair, then check'],
  ],
  'module list': [['', 'every gate here, and its mode']],
  'module new': [
    ['no-todo', 'a gate for this project'],
    ['no-todo --global', 'for all of your projects'],
  ],
  'module test': [['no-todo', 'run its cases']],
  approve: [
    ['', 'let the run continue'],
    ["--note 'Keep the old API'", 'with a remark for the agent'],
  ],
  reject: [
    ["--reason 'Coupons must expire'", 'have the step done again'],
    ["--to spec --reason 'Wrong scope'", 'go further back'],
  ],
  accept: [
    ['', 'list the tests that wait'],
    ["'rounds down' --reason 'No longer wanted'", 'by a part of its name'],
  ],
  'no-test': [["--reason 'Only a timeout changes'", 'for this branch, while it stays small']],
  waive: [
    ['', 'what was just refused, for half an hour'],
    ["branch --for 30m --reason 'Hotfix'", 'for half an hour'],
    ["spec --branch --reason 'A spike'", 'on this branch'],
  ],
  off: [
    ['', 'here, with the guards still on'],
    ['--all', 'everything, everywhere'],
  ],
  on: [['', 'every gate applies again']],
  trust: [['', 'once you have read .strut.yml']],
  install: [
    ['', 'install, upgrade or repair'],
    ['--check', 'change nothing'],
  ],
  uninstall: [
    ['', 'keep the log and the database'],
    ['--purge', 'keep nothing'],
  ],
  completion: [
    ['bash >> ~/.bashrc', 'then open a new terminal'],
    ['zsh >> ~/.zshrc', 'the same for zsh'],
    ['fish > ~/.config/fish/conf.d/strut.fish', 'and for fish'],
  ],
};

function rowsOf(command: Command): [line: string, does: string][] {
  const examples = EXAMPLES[command.name() === 'completion' ? 'completion' : commandKey(command)];
  if (!examples) return command.commands.flatMap((sub) => rowsOf(sub).slice(0, 1));
  return examples.map(([words, does]) => [`${fullCommandName(command)} ${words}`.trim(), does]);
}

/** The examples at the end of a command's help, as lines that can be pasted into a shell. */
export function formatExamples(command: Command): string[] {
  const rows = rowsOf(command);
  const width = Math.max(...rows.map(([line]) => line.length));
  return rows.map(([line, does]) => `${line.padEnd(width)}  # ${does}`);
}
