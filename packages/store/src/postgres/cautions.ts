import type { PostgresServer } from './server.ts';

const FACTS = `
  SELECT pg_has_role(relowner, 'MEMBER') OR has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE'), current_setting('fsync') = 'off'
  FROM pg_class WHERE oid = 'countersign.events'::regclass`;

/** What an operator should know of this set-up. None of it keeps Countersign from working. */
export async function cautionsAbout(server: PostgresServer): Promise<string[]> {
  const [[canChangeEvents, skipsFlushes] = []] = await server.query<[boolean, boolean]>(FACTS);
  const { isBehindPooler } = await server.connect();
  return [
    canChangeEvents &&
      `The role ${server.address.user} could change or delete events. In production, use one that \`countersign cluster prepare-store --for ROLE\` has limited.`,
    skipsFlushes && 'PostgreSQL runs with fsync off, so a power cut can destroy the log.',
    isBehindPooler &&
      'PostgreSQL is behind a pooler, which cannot pass on NOTIFY. This process will look for news every 5 to 50 ms instead.',
  ].filter((caution) => typeof caution === 'string');
}
