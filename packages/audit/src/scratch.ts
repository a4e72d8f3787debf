import Database from 'better-sqlite3';

const CACHE_KIB = 8 * 1024;

/** A map that keeps its values in the order of their first `set`, and spills to disk. */
export class ScratchMap<Value> {
  // SQLite unlinks a nameless database's file as it makes it, so not even a crash leaves private text behind.
  private readonly db = new Database('').exec(`
    PRAGMA cache_size = -${CACHE_KIB};
    CREATE TABLE map (place INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
    BEGIN`);
  private readonly select = this.db.prepare<[string], string>('SELECT value FROM map WHERE key = ?').pluck();
  private readonly remove = this.db.prepare('DELETE FROM map WHERE key = ?');
  private readonly upsert = this.db.prepare(
    'INSERT INTO map (key, value) VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value',
  );
  private readonly selectNext = this.db.prepare<[number], { place: number; key: string; value: string }>(
    'SELECT * FROM map WHERE place > ? ORDER BY place LIMIT 1',
  );

  get(key: string): Value | undefined {
    const text = this.select.get(key);
    return text === undefined ? undefined : (JSON.parse(text) as Value);
  }

  set(key: string, value: Value): void {
    this.upsert.run(key, JSON.stringify(value));
  }

  delete(key: string): void {
    this.remove.run(key);
  }

  /** The map may be changed on the way. */
  *entries(): Generator<[string, Value]> {
    for (let row = this.selectNext.get(0); row; row = this.selectNext.get(row.place)) {
      yield [row.key, JSON.parse(row.value) as Value];
    }
  }

  close(): void {
    this.db.close();
  }
}
