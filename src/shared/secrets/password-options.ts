// How programs take a password on their command line, where no name such as `--password` gives it away.

/** The value of any of these options: as the next word, after `=`, or joined to a one-letter option. */
const option = (names: string): string => String.raw` (?:(?:${names})(?: +|=)|(?:${names})(?<= -\w)(?!=))`;

/** A value joined to its option. With a space between them, the program would prompt for the password. */
const joined = (names: string): string => ` (?:${names})`;

/** What follows the separator in a value such as `user:password`. */
const afterUser = (names: string, separator: string): string =>
  String.raw`${option(names)}[^\s${separator}]*${separator}`;

/** The argument that follows one of these words. */
const after = (words: string): string => ` (?:${words}) +`;

/** Matches `prefix` only after one of these words. */
const inSubcommand = (words: string, prefix: string): string => ` (?:${words})(?= ).*${prefix}`;

/** Each row has program names, then patterns for the text that comes right before a password in their arguments. */
export const PASSWORD_OPTIONS: [programs: string, ...prefixes: string[]][] = [
  [
    'redis-cli valkey-cli keydb-cli redis-benchmark valkey-benchmark redis-server valkey-server',
    option('-a|--requirepass|--masterauth'),
    after(String.raw`(?:AUTH2?|[Aa]uth2?)(?: +\S+)?|requirepass|masterauth|REQUIREPASS|MASTERAUTH`),
    inSubcommand('SETUSER|setuser', ' +>'),
  ],
  [
    'mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlslap mysqlbinlog mysqlsh mysql_upgrade ' +
      'mariadb mariadb-dump mariadb-admin mariadb-import mariadb-check mariabackup xtrabackup',
    joined('-p'),
  ],
  ['mysqladmin mariadb-admin', after('password')],
  ['mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles', option('-p')],
  ['cqlsh cypher-shell couchbase-cli mycli mydumper myloader', option('-p')],
  ['sqlcmd osql bcp isql tsql mssql-cli mosquitto_pub mosquitto_sub mosquitto_rr ipmitool', option('-P')],
  ['nodetool', option('-pw')],
  ['influx', option('-password|-p|-t')],
  ['sqlplus sqlldr expdp impdp rman', String.raw` (?:userid=)?\w+/`],
  ['rabbitmqctl', after(String.raw`(?:add_user|change_password|authenticate_user) +\S+`)],
  ['rabbitmqadmin', option('-p')],
  ['etcdctl', afterUser('--user', ':')],

  ['sshpass', `^(?: +-[^p ]*)*${option('-p')}`],
  ['ssh-keygen', option('-N|-P')],
  ['plink pscp psftp putty', option('-pw')],
  ['curl', afterUser('-[A-Za-z]*[uU]|--user|--proxy-user|-E|--cert', ':'), option('--oauth2-bearer')],
  ['http https xh', afterUser('-a|--auth', ':')],
  ['ab', afterUser('-A|-P', ':')],
  ['lftp', afterUser('-u', ',')],
  ['ncftp ncftpget ncftpput', option('-p')],
  ['ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldapcompare ldapmodrdn ldapexop ldappasswd', option('-w')],
  ['ldappasswd slappasswd', option('-s|-a')],
  ['smbclient smbget smbmap smbcacls rpcclient net winexe', afterUser('-U|--user', '%')],
  ['xfreerdp wfreerdp', joined('/p:')],
  ['cmdkey', joined('/pass:')],
  ['snmpget snmpwalk snmpset snmpbulkwalk', option('-c|-A|-X')],
  // The subcommand of docker, podman, helm, az, oc and many more.
  ['login', option('-p')],
  ['skopeo podman buildah', afterUser('--(?:src-|dest-)?creds', ':')],
  ['twine', option('-p')],
  ['nuget dotnet', inSubcommand('push', option('-k|-ApiKey'))],
  ['vault bao', after('login|unseal')],

  ['zip unzip zipcloak', option('-[A-Za-z]*P')],
  ['7z 7za 7zr 7zz rar unrar', joined('-h?p')],
  ['openssl', '[ =]pass:', option('-k|-K')],
  ['keytool jarsigner', option('-(?:src|dest)?(?:store|key)pass|-new')],
  ['apksigner', '[ =]pass:'],
  ['signtool', after('[/-]p')],
  [
    'security',
    inSubcommand(String.raw`\S+-keychain`, option('-p')),
    inSubcommand(String.raw`add-\S+|import|set-key\S+`, option('-[wPk]')),
  ],
  ['htpasswd mosquitto_passwd', inSubcommand('-[A-Za-z]*b[A-Za-z]*', String.raw` (?=\S+ *(?:$| \d?[<>]))(?<![<>] +)`)],
  ['useradd usermod', option('-p')],
  ['ConvertTo-SecureString', String.raw`^(?: +-\w+)* +`],
];
