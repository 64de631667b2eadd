// Takes the place of the package `bindings`, which would search for the SQLite addon on every start.
module.exports = () => require('better-sqlite3/build/Release/better_sqlite3.node');
