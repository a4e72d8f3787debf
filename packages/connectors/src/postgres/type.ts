import type { ConfigFault, ConnectorType } from '../connector.ts';
import { CONCURRENT_CALLS } from '../limits.ts';
import { fault } from '../steps.ts';
import { credentialSchema, settingsSchema, sqlNamed, stepSchema } from './schema.ts';
import type { PostgresCredential, PostgresRequest, PostgresSettings, PostgresStep } from './schema.ts';
import { maskQuoted } from './sql.ts';

function validateStep(
  { statement, params = [] }: PostgresStep,
  place: { settings: PostgresSettings },
): ConfigFault[] {
  const sql = sqlNamed(place.settings, statement);
  if (sql === undefined) {
    const names = Object.keys(place.settings.statements).join(', ');
    return [fault('statement', `The connection has no statement "${statement}". Name one of: ${names}.`)];
  }
  const needed = Math.max(
    0,
    ...[...maskQuoted(sql).matchAll(/(?<!\w)\$(\d+)/g)].map(([, index]) => Number(index)),
  );
  if (needed === params.length) return [];
  return [fault('params', `"${statement}" takes ${needed} params, and this step gives ${params.length}.`)];
}

export const postgresType: ConnectorType<
  PostgresSettings,
  PostgresStep,
  PostgresRequest,
  PostgresCredential
> = {
  settings: settingsSchema,
  credential: credentialSchema,
  step: stepSchema,
  validateStep,
  concurrentWrites: CONCURRENT_CALLS.postgres,
  addressing: (settings) => ({
    // The address holds no credential, and the database in it is what an origin is elsewhere.
    shownSettings: ['url'],
    leadsTo: ({ database }) => database === settings.url,
  }),
  open: async (settings, context) => (await import('./connector.ts')).openPostgres(settings, context),
};
