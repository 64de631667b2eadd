import { expect, test } from 'vitest';
import { OPERATIONS } from '../../modules/danger/operations/table.ts';
import { DEFAULT_POLICY } from '../../src/project/policy/policy.ts';
import { STRICTNESS } from '../../src/project/policy/strictness.ts';
import { type Scene, scene } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';
import { worlds } from '../support/worlds.ts';

const bash = (here: Scene, command: string) => here.call('Bash', { command });
const allow = (here: Scene, ids: string) =>
  put(here.home, { '.claude/strut/policy.yml': `gates:\n  danger:\n    allow: [${ids}]\n` });
const withFiles = (files) => scene((dir) => worlds.ready(dir).put(files));

const EXAMPLES = {
  'drop-database': 'dropdb shop',
  'drop-table': 'psql -c "drop table orders"',
  'delete-all-rows': 'psql -c "delete from orders"',
  'update-all-rows': 'psql -c "update orders set paid = true"',
  'flush-store': 'redis-cli flushall',
  'restore-over-database': 'mongorestore --drop dump',
  'reset-database': 'npx prisma migrate reset',
  'remove-volume': 'docker compose down -v',
  'delete-namespace': 'kubectl delete ns shop',
  'delete-claim': 'kubectl delete pvc data',
  'uninstall-release': 'helm uninstall shop',
  'delete-cluster': 'eksctl delete cluster shop',
  'destroy-infrastructure': 'terraform destroy',
  'unattended-apply': 'terraform apply -auto-approve',
  'delete-state': 'pulumi stack rm dev',
  'delete-bucket': 'gcloud storage buckets delete gs://shop',
  'mirror-to-bucket': 'rclone sync dist site:shop',
  'delete-cloud-resource': 'az redis delete -n cache',
  'delete-repository': 'gh repo delete me/shop',
  'overwrite-disk': 'cat pi.img > /dev/sdb',
  'remove-disk-volume': 'lvremove vg0/data',
  'rewrite-history': 'git filter-repo --path docs',
  'expire-reflog': 'git gc --prune=now',
};

test.each(OPERATIONS)('$id is put to the person with its harm and safer way, until policy allows it', async (row) => {
  const here = scene('ready');
  const { decision, text } = await bash(here, EXAMPLES[row.id]);
  expect(decision).toBe('ask');
  for (const part of [row.id, row.harm, row.saferWay]) expect(text).toContain(part);
  allow(here, row.id);
  expect((await bash(here, EXAMPLES[row.id])).decision).toBe('pass');
});

test('allowing one operation leaves the others on the line', async () => {
  const here = scene('ready');
  allow(here, 'remove-volume');
  const { text } = await bash(here, 'docker compose down -v && dropdb shop');
  expect(text).toContain('drop-database');
  expect(text).not.toContain('remove-volume');
});

test('an unknown id is an error that names the nearest one', async () => {
  const here = scene('ready');
  allow(here, 'remove-volumes');
  const { decision, text } = await bash(here, 'docker compose down -v');
  expect(decision).toBe('deny');
  expect(text).toMatch(/`gates\.danger\.allow\[0\]` must be one of .*Did you mean `remove-volume`/);
});

test('taking an id off the list loosens nothing', () => {
  const [, stricter] = STRICTNESS.find(([setting]) => setting === 'gates.danger.allow');
  const at = { id: 'danger', base: DEFAULT_POLICY };
  expect(stricter(['drop-table', 'flush-store'], ['drop-table', 'remove-volume'], at)).toEqual(['drop-table']);
});

test.each([
  ['psql -f db/wipe.sql', 'ask'],
  ['psql --file=db/wipe.sql', 'ask'],
  ['cd db && psql -c "\\i wipe.sql"', 'ask'],
  ['cat db/wipe.sql | docker exec -i db psql', 'ask'],
  ['mongosh shop db/wipe.js', 'ask'],
  ['kubectl delete -f k8s/data.yml', 'ask'],
  ['psql -f db/add-tax.sql', 'pass'],
  ['psql -c "select 1" -o db/wipe.sql', 'pass'],
  ['docker exec db psql -f db/wipe.sql', 'pass'],
  ['ssh host psql -f db/wipe.sql', 'pass'],
  ['kubectl delete -f k8s/web.yml', 'pass'],
])('a file that a client is given is read, unless it is on another machine: %s', async (command, decision) => {
  const here = withFiles({
    'db/wipe.sql': '-- Start over\nTRUNCATE orders;\n',
    'db/wipe.js': 'db.orders.drop();\n',
    'db/add-tax.sql': '-- Undo: DROP TABLE tax;\nCREATE TABLE tax (rate int);\n',
    'k8s/data.yml': 'kind: Service\n---\nkind: PersistentVolumeClaim\n',
    'k8s/web.yml': 'kind: Deployment\n',
  });
  expect((await bash(here, command)).decision).toBe(decision);
});

test.each([
  ['npm run fresh', 'ask'],
  ['cd src && pnpm fresh', 'ask'],
  ['yarn setup', 'ask'],
  ['npm run down -- -v', 'ask'],
  ['npm run down', 'pass'],
  ['npm run test:db', 'pass'],
  ['npm run again', 'pass'],
])('a script of package.json is read: %s', async (command, decision) => {
  const scripts = {
    fresh: 'prisma migrate reset --force',
    setup: 'npm ci && npm run fresh',
    down: 'docker compose down',
    'test:db': 'npm run fresh && node --test',
    again: 'npm run again',
  };
  const here = withFiles({ 'package.json': JSON.stringify({ scripts }) });
  expect((await bash(here, command)).decision).toBe(decision);
});

test('the question repeats nothing of the command', async () => {
  const here = scene('ready');
  const { decision, text } = await bash(here, `source .env; psql -c "DROP TABLE t -- $GITHUB_TOKEN"`);
  expect(decision).toBe('ask');
  expect(text).not.toContain(secrets.github_token);
  expect(text).not.toContain('DROP TABLE');
});

test.each([
  ['blank lines', '\n'.repeat(300_000)],
  ['rows', "INSERT INTO t VALUES (1, 'DROP TABLE t;');\n".repeat(20_000)],
])('a statement is found after many %s', async (_, filler) => {
  const here = withFiles({ 'dump.sql': `${filler}TRUNCATE orders;\n` });
  expect((await bash(here, 'psql -f dump.sql')).decision).toBe('ask');
});
