/** The database's `user_version` is the number of these that have been applied. Never change a released one. */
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
   CREATE INDEX evidence_by_repository ON evidence (repository);

   CREATE TABLE tabs (tab TEXT PRIMARY KEY, session TEXT NOT NULL, pid INTEGER, started TEXT);
   CREATE INDEX tabs_by_process ON tabs (pid);
   CREATE TABLE claims (
     row INTEGER PRIMARY KEY,
     repository TEXT NOT NULL,
     list TEXT NOT NULL,
     id TEXT NOT NULL,
     tab TEXT NOT NULL,
     root TEXT NOT NULL,
     chosen INTEGER NOT NULL,
     claimedAt INTEGER NOT NULL,
     activeAt INTEGER NOT NULL,
     leaseUntil INTEGER,
     endedAt INTEGER,
     outcome TEXT
   );
   CREATE UNIQUE INDEX one_holder ON claims (repository, list, id) WHERE outcome IS NULL;
   CREATE INDEX claims_by_outcome ON claims (repository, outcome, endedAt);
   CREATE INDEX claims_by_tab ON claims (tab);
   CREATE TABLE edits (
     repository TEXT NOT NULL,
     root TEXT NOT NULL,
     tab TEXT NOT NULL,
     branch TEXT,
     editedAt INTEGER NOT NULL,
     writes INTEGER NOT NULL,
     present INTEGER NOT NULL,
     PRIMARY KEY (root, tab)
   );`,
  'ALTER TABLE evidence ADD COLUMN tests BLOB;',
];
