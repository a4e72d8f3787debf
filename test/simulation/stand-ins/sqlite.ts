// Takes the place of better-sqlite3. It is real SQLite in memory, but opening a database and compiling
// its statements would cost more than a run, so each "file" is kept and only emptied.
import Sqlite from 'better-sqlite3';

const files = new Map();

function remembering(make) {
  const made = new Map();
  return (name, ...rest) => {
    if (!made.has(name)) made.set(name, make(name, ...rest));
    return made.get(name);
  };
}

function open() {
  const db = new Sqlite(':memory:');
  const pragma = db.pragma.bind(db);
  const setOnce = remembering(pragma);
  db.pragma = (text, options) => (text.includes('=') ? setOnce : pragma)(text, options);
  db.prepare = remembering(db.prepare.bind(db));
  db.function = remembering(db.function.bind(db));
  return db;
}

export default function Database(file) {
  if (!files.has(file)) files.set(file, open());
  return files.get(file);
}

Database.SqliteError = Sqlite.SqliteError;

export function emptyFile(file) {
  const db = files.get(file);
  const tables = db?.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all() ?? [];
  for (const table of tables) db.prepare(`DELETE FROM ${table}`).run();
}
