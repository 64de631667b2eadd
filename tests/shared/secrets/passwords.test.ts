import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import { maskArguments, maskSecrets } from '../../../src/shared/secrets/mask.ts';
import { scene } from '../../support/scene.ts';

/** `§` stands for the password. */
const COMMANDS = [
  'redis-cli -h cache -a § ping',
  'valkey-cli --pass § ping',
  'redis-cli AUTH §',
  'redis-cli config set requirepass §',
  'redis-server --requirepass § --port 1',
  '/usr/bin/mysql -u root -P 3306 -p§ shop',
  'mariadb-dump -p§ shop',
  'mysqladmin -u root password §',
  'mongosh -u me -p § shop',
  'mongodump -p=§',
  'sqlcmd.exe -S db -U sa -P § -Q x',
  'sqlplus scott/§',
  'rabbitmqctl add_user me §',
  'mosquitto_pub -p 1883 -P § -t a',
  'sshpass -p § ssh -p 22 host',
  'sshpass -p§ scp a host:',
  'ssh-keygen -t ed25519 -N § -f key',
  'curl -fsSu me:§ localhost',
  'http -a me:§ localhost',
  'ldapsearch -x -D cn=me -w § -b dc=a',
  'smbclient //host/share -U me%§',
  'podman login -u me -p § registry',
  'helm registry login host -p §',
  'az login -u me -p §',
  'zip -r -P § out.zip src',
  'unzip -P § out.zip',
  '7z a -p§ out.7z src',
  'openssl pkcs12 -passin pass:§ -passout pass:§',
  'keytool -list -storepass § -keypass §',
  'security unlock-keychain -p § build.keychain',
  'htpasswd -bc users me §',
  'htpasswd -nb me § > users',
  'ConvertTo-SecureString § -AsPlainText',
  'echo § | docker login -u me --password-stdin',
  'echo § | sudo -S true',
  'SSHPASS=§ sshpass -e ssh -p 22 host',
];

const masks = async (template: string, password = 'tulip', shown = '[masked]') =>
  expect(await maskSecrets(template.replaceAll('§', password))).toBe(template.replaceAll('§', shown));

test.each(COMMANDS)('hides only the password in %s', async (command) => {
  for (const wrapped of [
    command,
    `cd a && docker exec -it db ${command}; ls -a b`,
    `kubectl exec db -- sh -c "${command}" && mkdir -p "x"`,
    `ssh host '${command}'`,
    `Command failed: ${command}\n  at run`,
  ])
    await masks(wrapped);
  expect(await maskSecrets(command.replaceAll('§', "'tu lip;&|lip'"))).not.toMatch(/tu\b|lip/);
});

test.each([
  'redis-cli \\\n  -h cache \\\n  -a § ping',
  'redis-cli -a "§" ping',
  'sh -c "redis-cli -a \\"§\\" ping"',
  '& "C:\\Program Files\\Redis\\redis-cli.exe" -a § ping',
  "Command '['redis-cli', '-a', '§', 'ping']' returned 1",
  '{"args":["redis-cli","-a","§","ping"]}',
  'Run `redis-cli -a §` first.',
  'echo "AUTH §" | redis-cli',
  'redis-cli <<EOF\nAUTH §\nPING\nEOF',
  `psql -c "ALTER USER me PASSWORD '§'"`,
  `mysql -e "CREATE USER me IDENTIFIED BY '§'"`,
])('hides only the password in %j', (template) => masks(template));

test('AUTH hides the user too', () => masks('redis-cli AUTH § §'));

test.each([
  'ls -a src',
  'mkdir -p mysql mongo x',
  'docker run -p 80:80 nginx',
  'docker run --name mongo -p 27017:27017 mongo',
  'docker run --name login -p 127.0.0.1:80:80 app',
  'docker compose -p shop up',
  'docker exec mongo mkdir -p /data/db',
  'redis-cli -p 6379 ping && ls -a src',
  'redis-cli ping | grep -a PONG',
  'mysql -u root -P 3306 -p shop',
  'unzip -p out.zip a.txt',
  'htpasswd -c users me',
  'curl -sS localhost:3000/login -o page',
])('leaves %s', async (command) => expect(await maskSecrets(command)).toBe(command));

test('each argument stays one word, whatever the password holds', async () => {
  expect(await maskArguments(['redis-cli', '-a', `a;b "c' d`, 'set', 'x y'])).toEqual([
    'redis-cli',
    '-a',
    '[masked]',
    'set',
    'x y',
  ]);
});

test("a password is in none of strut's output or files", async () => {
  const s = scene('ready');
  s.repo.commit({ '.strut.yml': 'checks: { test: sh check.sh }', 'check.sh': 'echo "+ redis-cli -a tulip"; exit 1' });
  const command = "docker exec cache redis-cli -a 'x&tulip' ping; zip -P tulip a.zip b; git push --force origin main";
  const said = [(await s.call('Bash', { command })).text];
  for (const args of [['explain', command], ['explain', command, '--json'], ['log']]) {
    const { stdout, stderr } = await s.strut(...args);
    expect(stdout + stderr).toContain('[masked]');
    said.push(stdout + stderr);
  }
  await s.strut('verify', 'test');
  const stored = [...walkFiles(s.home)].map((path) => readFileSync(path, 'latin1'));
  expect([...said, ...stored].filter((text) => text.includes('tulip'))).toEqual([]);
});
