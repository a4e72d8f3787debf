import { InputError, isJsonObject, mapStrings, sha256, type Json } from '@countersign/core';
import { failed } from '../answers.ts';
import type { Answer, Call, Connector, Observation, OpenContext, Send } from '../connector.ts';
import { CONCURRENT_CALLS, sharingReads } from '../limits.ts';
import { isWellFormed } from '../paths.ts';
import { concealingErrors, createFiller, writtenSettings } from '../written.ts';
import { openDatabase } from './database.ts';
import { recheckOf, tagOf, type Recheck } from './recheck.ts';
import { WriteRecords } from './records.ts';
import { answerToError, rethrowLookUpError } from './refusal.ts';
import { UnusableRowsError, type JsonReading } from './rows.ts';
import { sqlNamed } from './schema.ts';
import type { PostgresCredential, PostgresRequest, PostgresSettings, PostgresStep } from './schema.ts';
import { write } from './write.ts';

/** How long the manual asks users to keep the records. Countersign itself never deletes one. */
const RECORD_RETENTION_MS = 30 * 24 * 60 * 60 * 1000;

type Precondition = { readonly rechecks: readonly Recheck[]; readonly table?: string };

/** The first release stored the rechecks alone. */
const preconditionOf = ({ precondition }: Send<PostgresCredential>): Precondition =>
  (isJsonObject(precondition) ? precondition : { rechecks: precondition ?? [] }) as Precondition;

function storable(text: string): string {
  if (text.includes('\0') || !isWellFormed(text)) {
    throw new InputError('A value holds a NUL or broken Unicode, which the database cannot store.');
  }
  return text;
}

export async function openPostgres(
  settings: PostgresSettings,
  context: OpenContext,
): Promise<Connector<PostgresStep, PostgresRequest, PostgresCredential>> {
  const database = await openDatabase(settings, context);
  // Reads have pools of their own, even under the same credential, so that they never wait behind writes.
  const forReading = await openDatabase(settings, context);
  const inTurn = sharingReads(CONCURRENT_CALLS.postgres);
  const records = new WriteRecords(database, settings.records_table);
  // The table goes by a hash, because secrets are removed from what is stored and its name could equal one.
  const tableId = sha256(settings.records_table);
  const written = writtenSettings(settings, context);
  const fill = createFiller(settings, context);
  const filled = <Shown extends { sql: string }>(shown: Shown): Shown => ({ ...shown, sql: fill(shown.sql) });

  const isForThisConnection = ({
    database: address,
    statement,
    sql,
  }: Readonly<Record<string, Json>>): boolean =>
    address === database.address && typeof statement === 'string' && sqlNamed(written, statement) === sql;

  async function lookUp(
    request: PostgresRequest,
    call: Call<PostgresCredential>,
    reading: JsonReading,
  ): Promise<Observation> {
    const { rows } = await inTurn(call, () =>
      forReading.transact('READ ONLY', call, (transaction) => transaction.run(filled(request), reading)),
    );
    if (request.rows === 'one' && rows.length > 1) {
      throw new UnusableRowsError(
        `"${request.statement}" gave more than one row. Narrow it, or say "rows: many".`,
      );
    }
    return { value: request.rows === 'many' ? rows : (rows[0] ?? null), tag: tagOf(rows) };
  }

  async function read(request: PostgresRequest, call: Call<PostgresCredential>): Promise<Answer> {
    const { value } = await lookUp(request, call, 'lenient');
    return value === null ? failed('not_found', 'No row was found.') : { outcome: 'done', result: value };
  }

  const connector: Connector<PostgresStep, PostgresRequest, PostgresCredential> = {
    prepare({ statement, params = [], rows = 'one' }, { use, render, observations }) {
      const sql = sqlNamed(written, statement);
      if (sql === undefined) throw new Error(`The connection has no statement "${statement}".`);
      const values = params.map((param) => mapStrings(render.value(param), storable, storable));
      const request = { database: database.address, statement, sql, params: values, rows };
      if (use !== 'write') return { request };
      const rechecks = Object.values(observations)
        .flat()
        .filter((observation) => isForThisConnection(observation.request))
        .map(recheckOf);
      return {
        request,
        precondition: { rechecks, table: tableId },
        conditional: rechecks.length > 0,
        idempotentForMs: RECORD_RETENTION_MS,
      };
    },
    observe: (request, call) => lookUp(request, call, 'exact').catch(rethrowLookUpError),
    async apply(request, send) {
      if (!isForThisConnection(request))
        return { outcome: 'stale', message: 'The connection is no longer the one that was shown.' };
      if (!send.writes) return read(request, send).catch(answerToError);
      const rechecks = preconditionOf(send).rechecks.map(filled);
      return write({ statement: filled(request), rechecks }, send, {
        database,
        records,
        timeoutMs: context.timeoutMs,
      });
    },
    async confirm(request, send) {
      // Another database or table knows nothing of this write, and would wrongly say never.
      const { table = tableId } = preconditionOf(send);
      if (request.database !== database.address || table !== tableId) return { outcome: 'unknown' };
      return records.settle(send).catch(() => ({ outcome: 'unknown' }));
    },
    async close() {
      await Promise.all([database.close(), forReading.close()]);
    },
  };
  return concealingErrors(connector, settings, context);
}
