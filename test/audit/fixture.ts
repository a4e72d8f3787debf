import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exportLog, sourceOfExport, sourceOfLog, verify } from '@countersign/audit';
import { Journal, LogReader } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { openSqliteStore } from '@countersign/store';
import { onTestFinished } from 'vitest';
import { historyIn } from './history.ts';

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

export const toText = (lines) => lines.map((line) => `${JSON.stringify(line)}\n`).join('');

/** Unless given a keyring, it stands for an auditor who holds the very keys that the export lists. */
export async function verifyText(text, keyring?, options?) {
  const read = (trusted?) => sourceOfExport([Buffer.from(text)], trusted);
  return verify(await read(keyring ?? (await read()).keyring), options);
}

export const codesOf = (items) => items.map(({ code }) => code);

/** The names of the databases in a data folder whose bytes hold some text. */
export const filesHolding = (folder, text) =>
  readdirSync(folder).filter(
    (name) => name.includes('.db') && readFileSync(join(folder, name)).includes(text),
  );

/** A data folder for one test, with a history to sign into its log. */
export function newLog(givenStore?) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-audit-'));
  const history = historyIn(folder);
  const store = givenStore ?? openSqliteStore(join(folder, 'log.db'));
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  const newReader = () => new LogReader(store, history.keyring);
  const save = () => history.saveTo(store);
  return {
    ...{ folder, history, store, save },
    /** What a process that has just started with this key would hold. */
    as(signer, reader = newReader()) {
      return { reader, journal: new Journal(reader, history.keys[signer], REAL_WORLD) };
    },
    async verify(options?) {
      await save();
      return verify(sourceOfLog(newReader()), options);
    },
    async export(selection = {}, exporter = { key: history.keys.admin }) {
      await save();
      return collect(exportLog({ reader: newReader(), world: REAL_WORLD, ...exporter }, selection));
    },
  };
}
