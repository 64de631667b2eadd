// Which better-sqlite3 this Node loads.
import type Sqlite from 'better-sqlite3';

/**
 * Version 13 comes with prebuilt addons that fit every Node with this Node-API version, so 22.14 and later. It crashes an
 * older Node. Version 12 is built for one major version of Node, and aborts if that was done with Node 24.19 or later.
 */
export const SQLITE_13_NODE_API = 10;

export const usesSqlite13 = Number(process.versions.napi) >= SQLITE_13_NODE_API;

export const loadSqlite = async (): Promise<typeof Sqlite> =>
  (await (usesSqlite13 ? import('better-sqlite3-13') : import('better-sqlite3'))).default;
