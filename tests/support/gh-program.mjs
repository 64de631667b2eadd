// The program behind scripted-gh.ts: `node gh-program.mjs STATE_FILE ARGS…`. Flags, messages and exit codes are gh's.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const [file, ...argv] = process.argv.slice(2);
const forge = JSON.parse(readFileSync(file, 'utf8'));
forge.calls.push(argv);

function end(code, text) {
  writeFileSync(file, JSON.stringify(forge));
  if (text) writeFileSync(code ? 2 : 1, `${text}\n`);
  process.exit(code);
}

const git = (...args) => spawnSync('git', args, { encoding: 'utf8' }).stdout.trim();
const text = (short) => ({ type: 'string', ...(short && { short }) });
const TEXTS = { title: text('t'), body: text('b'), 'body-file': text('F'), base: text('B') };
const FIELDS = [
  'baseRefName',
  'body',
  'headRefName',
  'headRepositoryOwner',
  'isCrossRepository',
  'isDraft',
  'number',
  'state',
  'title',
  'url',
];

function bodyOf({ body, 'body-file': path }) {
  const given = path === undefined ? body : readFileSync(path === '-' ? 0 : path, 'utf8');
  if (given?.length > 65_536) end(1, 'GraphQL: Body is too long (maximum is 65536 characters)');
  return given;
}

function fieldsOf(pull, json) {
  const names = json.split(',').sort();
  for (const name of names) if (!FIELDS.includes(name)) end(1, `Unknown JSON field: "${name}"`);
  return Object.fromEntries(names.map((name) => [name, pull[name]]));
}

function find(wanted = git('branch', '--show-current')) {
  const pull = forge.pulls.findLast(({ number, url, headRefName }) => [`${number}`, url, headRefName].includes(wanted));
  return pull ?? end(1, `no pull requests found for branch "${wanted}"`);
}

function create(flags) {
  const { title, base = 'main', head = git('branch', '--show-current'), draft = false } = flags;
  const body = bodyOf(flags);
  if (!title || body === undefined)
    end(
      1,
      'must provide `--title` and `--body` (or `--fill` or `fill-first` or `--fillverbose`) when not running interactively',
    );
  if (title.length > 256) end(1, 'pull request create failed: GraphQL: Title is too long (maximum is 256 characters)');
  const twin = forge.pulls.find((it) => it.state === 'OPEN' && it.headRefName === head && !it.isCrossRepository);
  if (twin) end(1, `a pull request for branch "${head}" into branch "${base}" already exists:\n${twin.url}`);
  if (!git('ls-remote', '--heads', git('config', `branch.${head}.remote`) || 'origin', head))
    end(
      1,
      "pull request create failed: GraphQL: Head sha can't be blank, Head ref must be a branch (createPullRequest)",
    );
  const number = forge.pulls.length + 1;
  const url = `https://github.com/example/shop/pull/${number}`;
  const branches = {
    headRefName: head,
    baseRefName: base,
    isCrossRepository: false,
    headRepositoryOwner: { login: 'example' },
  };
  forge.pulls.push({ number, url, state: 'OPEN', title, body, isDraft: draft, ...branches });
  return url;
}

function list({ head, state = 'open', json }) {
  const pulls = forge.pulls
    .filter((it) => (!head || it.headRefName === head) && [it.state, 'ALL'].includes(state.toUpperCase()))
    .reverse();
  if (json) return JSON.stringify(pulls.map((pull) => fieldsOf(pull, json)));
  return pulls
    .map((it) => [it.number, it.title, it.headRefName, it.isDraft ? 'DRAFT' : it.state].join('\t'))
    .join('\n');
}

function view({ json }, wanted) {
  const pull = find(wanted);
  if (json) return JSON.stringify(fieldsOf(pull, json));
  return `title:\t${pull.title}\nstate:\t${pull.state}\nnumber:\t${pull.number}\nurl:\t${pull.url}\n--\n${pull.body}`;
}

/** Only the call that replaces a pull request's body. */
function api({ hostname = 'github.com', method, field = '' }, endpoint) {
  const url = `https://${hostname}/${endpoint.replace(/^repos\/(.*)\/pulls\//, '$1/pull/')}`;
  const pull = forge.pulls.find((it) => it.url === url);
  if (!pull || method !== 'PATCH' || !field.startsWith('body=@')) end(1, 'gh: Not Found (HTTP 404)');
  pull.body = bodyOf({ 'body-file': field.slice('body=@'.length) });
}

/** What gh before 2.82.1 is reported to say, now that GitHub has removed a field that it asks for. */
const edit = () => end(1, 'GraphQL: Projects (classic) is being deprecated (repository.pullRequest.projectCards)');

const COMMANDS = {
  // The last release asks this, in the tests of an upgrade.
  'auth status': [() => 'Logged in to github.com', {}],
  'repo view': [() => JSON.stringify({ url: 'https://github.com/example/shop' }), { json: text() }],
  'pr create': [create, { ...TEXTS, head: text('H'), draft: { type: 'boolean', short: 'd' } }],
  'pr list': [list, { head: text('H'), state: text('s'), json: text() }],
  'pr view': [view, { json: text() }],
  'pr edit': [edit, TEXTS],
  api: [api, { hostname: text(), method: text('X'), field: text('F'), silent: { type: 'boolean' } }],
};

const words = argv[0] === 'api' ? 1 : 2;
const name = argv.slice(0, words).join(' ');
if (name === '--version') end(0, 'gh version 2.80.0 (scripted)');
const [command, options] = COMMANDS[name] ?? end(1, `unknown command "${name}" for "gh"`);
if (!forge.loggedIn) end(4, 'To get started with GitHub CLI, please run:  gh auth login');
if (forge.failure) end(1, forge.failure);
try {
  const { values, positionals } = parseArgs({ args: argv.slice(words), options, allowPositionals: true });
  end(0, command(values, ...positionals));
} catch (error) {
  end(1, error.message);
}
