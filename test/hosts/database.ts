import { startPostgres } from '../support/postgres-server.ts';
import { ADDRESSES } from './network.ts';
import { until } from './waiting.ts';

const PORT = 5432;

/** Every URL lists all three places: for a primary, its standby, and a deposed primary that still runs. */
export const storeUrlFor = (role) =>
  `postgres://${role}:${role}-password@${ADDRESSES.stores.map((host) => `${host}:${PORT}`).join()}/postgres?sslmode=disable`;

/** A primary and its standby, and what a fail-over manager would do with them. */
export async function startDatabase({ isSynchronous }) {
  const settings = {
    synchronous_standby_names: isSynchronous ? '*' : '',
    wal_retrieve_retry_interval: '200ms',
  };
  const placeAfter = ({ host }) =>
    ADDRESSES.stores[(ADDRESSES.stores.indexOf(host) + 1) % ADDRESSES.stores.length];
  let standby;

  const database = {
    primary: await startPostgres({ host: ADDRESSES.stores[0], port: PORT, settings }),
    /** Whether a deposed primary is still running. */
    isSplit: false,
    whenReplicating: () =>
      until('the standby', async () => {
        const rows = await database.primary.sql(
          "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'",
        );
        return rows.some((row) => row.sync_state === (isSynchronous ? 'sync' : 'async'));
      }),
    /** The new primary commits nothing until it has a standby of its own. The old one is left as it is. */
    async promote() {
      await standby.promote();
      database.primary = standby;
      await addStandby();
    },
    /** The log as it is in the table, read with none of Countersign's code. Only stops come with their payloads. */
    async readEvents() {
      const rows = await database.primary.sql(`
        SELECT event, CASE WHEN stream = 'stops' THEN payload END AS payload
        FROM countersign.events LEFT JOIN countersign.payloads USING (position, id) ORDER BY position`);
      return rows.map(({ event, payload }) => ({
        ...JSON.parse(event),
        payload: JSON.parse(payload)?.value,
      }));
    },
  };
  async function addStandby() {
    standby = await database.primary.startStandby({ host: placeAfter(database.primary), port: PORT });
    await database.whenReplicating();
  }
  await addStandby();
  await database.primary.createRoles();
  return database;
}

export const countSessions = async (server, condition = 'true') =>
  (await server.sql(`SELECT FROM pg_stat_activity WHERE application_name = 'countersign' AND ${condition}`))
    .length;
