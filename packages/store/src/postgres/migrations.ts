import { InputError, SIGNERS, type SignerName } from '@countersign/core';
import { NO_RIGHT, PostgresError } from './failures.ts';
import { rethrowRefusal, type PostgresServer } from './server.ts';

/** A part of the schema, such as the log or the search index. */
export interface Tables {
  readonly name: string;
  /** Each is run once, in order and in one transaction. A released one never changes. */
  readonly migrations: readonly string[];
  /** What follows `GRANT`, and who needs it if not everyone does. */
  readonly grants: readonly { readonly rights: string; readonly only?: readonly SignerName[] }[];
}

const MISSING = ['42P01', '3F000'];
/** Another process made the same thing at the same time. */
const DUPLICATE = ['23505', '42P06', '42P07', '42710'];
const MAX_RACES = 5;

const stateOf = (error: unknown) => (error instanceof PostgresError && error.sqlState) || '';

async function versionOf(server: PostgresServer, { name, migrations }: Tables): Promise<number> {
  const rows = await server
    .query<[number | null]>('SELECT max(version) FROM countersign.migrations WHERE tables = $1', [name])
    .catch((error: unknown) => (MISSING.includes(stateOf(error)) ? [] : rethrowRefusal(error)));
  const version = rows[0]?.[0] ?? 0;
  if (version > migrations.length)
    throw new InputError(`A newer Countersign made the tables in ${server.name}. Upgrade to open them.`);
  return version;
}

/** `CREATE SCHEMA IF NOT EXISTS` would need the right to create one even where it exists. */
const scriptFor = (schema: string, { name, migrations }: Tables, version: number) => `
  DO $$ BEGIN IF to_regnamespace('"${schema}"') IS NULL THEN CREATE SCHEMA "${schema}"; END IF; END $$;
  CREATE TABLE IF NOT EXISTS countersign.migrations (tables text, version integer, PRIMARY KEY (tables, version));
  INSERT INTO countersign.migrations VALUES ('${name}', ${version + 1});
  ${migrations[version] ?? ''};
  REVOKE ALL ON ALL ROUTINES IN SCHEMA "${schema}" FROM PUBLIC`;

/** Makes the tables, or brings them up to date. If they are, this needs no more than the right to read. */
export async function migrate(server: PostgresServer, tables: Tables): Promise<void> {
  for (let races = 0, version; (version = await versionOf(server, tables)) < tables.migrations.length;) {
    try {
      await server.query(scriptFor(server.address.schema, tables, version), [], 'slow');
    } catch (error) {
      if (stateOf(error) === NO_RIGHT)
        throw new InputError(
          `The tables in ${server.name} are missing or out of date, and the role ${server.address.user} may not make them. Run \`countersign cluster prepare-store --for ${server.address.user}\` as a role that may.`,
        );
      if (!DUPLICATE.includes(stateOf(error))) throw error;
      if (++races === MAX_RACES)
        throw new InputError(
          `Something else has tables in ${server.name}. Name another schema in the store's URL.`,
        );
    }
  }
}

/** For a command that changes nothing. */
export async function requireTables(server: PostgresServer, tables: Tables): Promise<void> {
  const version = await versionOf(server, tables);
  if (version === 0) throw new InputError(`There is no log in ${server.name}.`);
  if (version < tables.migrations.length)
    throw new InputError(
      `The tables in ${server.name} are out of date. Run \`countersign cluster prepare-store\`.`,
    );
}

/** Leaves a role with exactly the rights in this schema that these services need. */
export async function grant(
  server: PostgresServer,
  role: string,
  tables: readonly Tables[],
  signers: readonly SignerName[] = SIGNERS,
): Promise<void> {
  const { schema } = server.address;
  const [found] = await server.query<[isOwner: boolean, areWeOwner: boolean]>(
    `SELECT pg_has_role(pg_roles.oid, relowner, 'MEMBER'), pg_has_role(relowner, 'USAGE') FROM pg_roles, pg_class
     WHERE rolname = $1 AND pg_class.oid = 'countersign.migrations'::regclass`,
    [role],
  );
  if (!found) throw new InputError(`PostgreSQL has no role ${role}. Create it first, with CREATE ROLE.`);
  // PostgreSQL would pass over anyone else's grants with only a warning.
  if (!found[1]) throw new InputError(`Run this as the role that owns the tables in ${server.name}.`);
  if (found[0])
    throw new InputError(
      `The role ${role} owns the tables, or can act as their owner, so nothing can limit it. Name another role.`,
    );
  // Every character is escaped, so that the name can be taken neither for SQL nor for the schema's stand-in.
  const name = `U&"${Array.from(role, (letter) => `\\+${(letter.codePointAt(0) ?? 0).toString(16).padStart(6, '0')}`).join('')}"`;
  const needed = tables
    .flatMap(({ grants }) => grants)
    .filter(({ only = SIGNERS }) => only.some((signer) => signers.includes(signer)))
    .map(({ rights }) => rights);
  const script = [
    ...['TABLES', 'SEQUENCES', 'ROUTINES'].map(
      (kind) => `REVOKE ALL ON ALL ${kind} IN SCHEMA "${schema}" FROM ${name}`,
    ),
    ...[`USAGE ON SCHEMA "${schema}"`, 'SELECT ON countersign.migrations', ...needed].map(
      (rights) => `GRANT ${rights} TO ${name}`,
    ),
  ];
  await server.query(script.join(';\n'), [], 'slow').catch(rethrowRefusal);
}
