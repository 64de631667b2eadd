/** The database's `user_version` counts how many of these it has had. A released one never changes. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE events (
     seq INTEGER PRIMARY KEY,
     time TEXT NOT NULL,
     kind TEXT NOT NULL,
     project TEXT,
     session TEXT,
     decision TEXT,
     once TEXT,
     hash TEXT NOT NULL,
     record TEXT NOT NULL
   );
   CREATE INDEX events_by_project ON events (project);
   CREATE INDEX events_by_once ON events (once) WHERE once IS NOT NULL;
   CREATE TABLE evidence (id INTEGER PRIMARY KEY, repository TEXT NOT NULL, time INTEGER NOT NULL, record TEXT NOT NULL);
   CREATE INDEX evidence_by_repository ON evidence (repository);`,
];
