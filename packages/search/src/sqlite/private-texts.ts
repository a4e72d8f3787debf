import type Database from 'better-sqlite3';
import { bucketOf, type PrivateText } from '../indexed.ts';

/**
 * All that the views hold of private payloads. SQLite leaves stray copies behind whenever it moves a row or an
 * index entry, even with `secure_delete`, and only a vacuum of the whole file would clear those. So these rows
 * never move: they are only appended, no index holds their text, and wiping one keeps its size.
 */
export const TEXTS_SCHEMA = `
  CREATE TABLE texts (
    place       INTEGER PRIMARY KEY,
    proposal_id TEXT NOT NULL,
    kind        TEXT NOT NULL,
    is_live     INTEGER NOT NULL,
    bucket      BLOB,
    text        BLOB NOT NULL
  ) STRICT;
  CREATE INDEX texts_by_proposal ON texts (proposal_id, kind) WHERE is_live;
  CREATE INDEX texts_by_bucket ON texts (bucket, kind) WHERE is_live AND bucket IS NOT NULL;`;

/** Returns a function that makes these a proposal's texts, wipes any others that it had, and gives the place of its words. */
export function prepareTextWriter(db: Database.Database) {
  const select = db.prepare<[string], { place: number; kind: string; text: Buffer }>(
    'SELECT place, kind, text FROM texts WHERE proposal_id = ? AND is_live',
  );
  const append = db.prepare('INSERT INTO texts VALUES (NULL, ?, ?, 1, ?, ?)');
  // SQLite stores both 0 and 1 in zero bytes, so clearing `is_live` does not change the row's size.
  const wipe = db.prepare(
    `UPDATE texts SET is_live = 0, bucket = zeroblob(length(bucket)), text = zeroblob(length(text))
     WHERE place = ?`,
  );

  return (proposalId: string, texts: readonly PrivateText[], isNew: boolean): number | null => {
    let wordsPlace: number | null = null;
    const unwanted = new Set(isNew ? [] : select.all(proposalId));
    for (const { kind, text } of texts) {
      const bytes = Buffer.from(text);
      const held = [...unwanted].find((row) => row.kind === kind && row.text.equals(bytes));
      if (held) unwanted.delete(held);
      const place =
        held?.place ??
        append.run(proposalId, kind, kind === 'words' ? null : bucketOf(text), bytes).lastInsertRowid;
      if (kind === 'words') wordsPlace = Number(place);
    }
    for (const { place } of unwanted) wipe.run(place);
    return wordsPlace;
  };
}
