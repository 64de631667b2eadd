import type { Language, Operation } from './operation.ts';

const DJANGO = 'manage.py|django-admin|django';
const RAILS = 'rails|rake';
const ARTISAN = 'artisan|sail';
const SYMFONY = 'console|doctrine';
const REDIS = '(redis|valkey|keydb)-cli';
/** Elasticsearch and OpenSearch have no client of their own. */
const CURL_DELETE = 'curl -X=DELETE|--request=DELETE';
const TASK_RUNNERS = 'npm|pnpm|yarn|bun|make|just|task|turbo|composer|mise|poe';
const DATABASE = '(db|database|prisma|supabase|migrate|schema)';
const RESET = '(reset|drop|wipe|nuke|fresh|truncate)';
/** A task whose name says what it does, such as `db:reset`. Its text may be only the name of a script. */
const RESET_TASK = `(${DATABASE}[:_-]${RESET}|${RESET}[:_-]?(db|database))([:_-](?!test).*)?`;
/** Rails and Ecto keep a separate database for tests, which every test run fills anew. */
const NOT_FOR_TESTS = '!(RAILS|MIX)_ENV=test';

/** Patterns of the commands that take statements, in their arguments, on standard input or in a file that they name. */
export const DATABASE_CLIENTS: Partial<Record<Language, string>> = {
  sql: `psql|pgcli|mysql|mariadb|mycli|mysqlsh|sqlite3?|litecli|duckdb|cqlsh|sqlcmd|sqlplus|snowsql|usql|trino|beeline|spark-sql
    clickhouse-client|influx
    clickhouse client
    cockroach|snow|dolt sql
    bq query
    turso db shell
    pscale shell
    wrangler d1 execute !--local
    prisma db execute
    supabase|wp db query
    heroku pg:psql|psql
    aws rds-data|redshift-data|athena execute-statement|start-query-execution
    ${DJANGO} dbshell
    ${RAILS} db|dbconsole
    ${SYMFONY} dbal:run-sql|doctrine:query:sql`,
  mongo: 'mongosh|mongo',
  cypher: 'cypher-shell',
  orm: `${DJANGO} shell|shell_plus
    ${RAILS} runner|r|console|c ${NOT_FOR_TESTS}
    ${ARTISAN} tinker`,
};

export const DATABASE_OPERATIONS: Operation[] = [
  {
    id: 'drop-database',
    harm: 'drops a database with all its data',
    saferWay: 'create a new database under another name and work there',
    commands: String.raw`dropdb +[^-].*
      pg_dropcluster +\d+
      mysqladmin|mariadb-admin drop
      ${RAILS} ... db:(drop|purge)(:.*)? ${NOT_FOR_TESTS}
      mix ... ecto.drop,? ${NOT_FOR_TESTS}
      sequelize(-cli)? db:drop
      dotnet ef database drop
      dotnet-ef database drop
      ${SYMFONY} doctrine:database:drop|d:d:d
      sqlx database|db drop
      wp db drop
      drush sql[:-]drop
      turso db destroy
      influx bucket delete`,
    statements: {
      sql: /^drop (database|schema|keyspace|owned by|tablespace|user \S+ cascade)\b/,
      mongo: /\bdropDatabase ?[(:]/,
      cypher: /^drop database\b/,
    },
  },
  {
    id: 'drop-table',
    harm: 'drops a table, a column or a collection with its data',
    saferWay: 'rename it, which keeps the data',
    commands: `${CURL_DELETE} +.*:9200/(_all|[^/_][^/]*)/?`,
    statements: {
      sql: /^drop (table|measurement)\b|^alter table .*\bdrop (?!constraint|index|key|primary|foreign|check|default|not null|identity|expression|trigger|projection)\w/,
      mongo: /\.drop\(|\brunCommand\( ?\{ ?drop ?:/,
      orm: /\bSchema::drop|\.drop_table\b/,
    },
  },
  {
    id: 'delete-all-rows',
    harm: 'deletes every row of a table',
    saferWay: 'delete only the rows that you added, with a condition that names them',
    statements: {
      sql: /^truncate \S|(^|^with .*[()] ?)delete (from (?!.*\bwhere\b)|\S+$)/,
      mongo: /\.(deleteMany|remove)\( ?(\{ ?\} ?)?[,)]/,
      cypher: /^match ?\(\w+(:\w+)?\) ?(detach )?delete\b/,
      orm: /\.objects(\.all\(\))?\.delete\(|\b[A-Z]\w*(\.all|\.unscoped)?\.(delete|destroy)_all\b|(::|->)truncate\(/,
    },
  },
  {
    id: 'update-all-rows',
    harm: 'overwrites a column in every row of a table',
    saferWay: 'add a `WHERE` that names the rows',
    statements: { sql: /^update \S+ set (?!.*\bwhere\b)/ },
  },
  {
    id: 'flush-store',
    harm: 'deletes every key or message in a store',
    saferWay: 'delete the keys that you added, by name',
    commands: String.raw`${REDIS} flushall|flushdb
      ${REDIS} eval .*\.p?call\(.flush(all|db).*
      ${REDIS} <(.*\n)?\x20*flush(all|db)\b.* !(set|-x)
      ${REDIS} del|unlink \0 ^\*
      etcdctl del --prefix|--from-key
      rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost
      kafka-topics(.sh)? --delete`,
  },
  {
    id: 'restore-over-database',
    harm: 'replaces the data of a database with a backup',
    saferWay: 'restore into a new, empty database',
    commands: `pg_restore -c|--clean -d|--dbname
      mongorestore|mongoimport --drop
      heroku pg:backups:restore|pg:copy`,
  },
  {
    id: 'reset-database',
    harm: 'resets a database, which deletes its data',
    saferWay: 'apply a new migration, which keeps the data',
    commands: `prisma migrate reset
      prisma db push --force-reset|--accept-data-loss
      supabase db reset
      ${RAILS} ... db:(reset|setup|migrate:reset|truncate_all|seed:replant|schema:load|structure:load)(:.*)? ${NOT_FOR_TESTS}
      ${RAILS} db:migrate +VERSION=0 ${NOT_FOR_TESTS}
      ${DJANGO} flush|reset_db|reset_schema
      ${DJANGO} migrate +zero !--fake|--plan
      ${ARTISAN} migrate:(fresh|refresh|reset)|db:wipe
      ace migration:(fresh|refresh|reset)|db:(wipe|truncate)
      ${SYMFONY} doctrine:schema:drop|d:s:d --force
      ${SYMFONY} doctrine:fixtures:load|d:f:l !--append
      sequelize(-cli)? db:(migrate|seed):undo:all
      typeorm(-ts-node-.*)? schema:drop
      mikro-orm schema:(drop|fresh) -r|--run
      mikro-orm migration:fresh
      drizzle-kit push(:.*)? --force
      knex migrate:rollback --all
      alembic downgrade +base !--sql
      flask db downgrade +base !--sql
      flyway ... clean
      liquibase drop-?all
      mvnw?|gradlew? +(.*:)?(flyway:?[cC]lean|dropAll)
      mix ... ecto.reset,? ${NOT_FOR_TESTS}
      mix ecto.rollback --all ${NOT_FOR_TESTS}
      dotnet ef database update 0
      dotnet-ef database update 0
      diesel|sqlx database|db reset
      sea-orm-cli migrate fresh|refresh|reset
      dbmate drop
      goose ... reset
      goose ... down-to 0
      migrate drop
      migrate down -all
      atlas schema clean
      wp db reset|clean
      wp site empty
      heroku pg:reset
      ${TASK_RUNNERS} ... ${RESET_TASK}`,
  },
];
