// Takes the place of the package `bindings`, with which better-sqlite3 12 would search for its addon on every start.
// The path is fixed, since a search could find another project's addon, of another version.
module.exports = () => require(`${BUNDLE_DIR}/../node_modules/better-sqlite3/build/Release/better_sqlite3.node`);
