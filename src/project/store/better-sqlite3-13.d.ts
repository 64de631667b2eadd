// package.json installs version 13 under this name, beside version 12. The two have the same interface.
declare module 'better-sqlite3-13' {
  import Sqlite from 'better-sqlite3';
  export default Sqlite;
}
