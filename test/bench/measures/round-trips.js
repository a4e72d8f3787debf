// Counts the statements that reach PostgreSQL for one action, as replicas are added. Each is one round trip.
import { underLoad } from '../harness/figures.js';
import { IN_FLIGHT, SECONDS } from '../harness/settings.js';
import { onStage } from '../harness/stage.js';

const COUNTS = `
  SELECT json_object_agg(kind, json_build_array(calls, ms)) FROM (
    SELECT CASE
      WHEN query LIKE 'CALL%' THEN 'appends'
      WHEN query LIKE '%find_rollback%' THEN 'readsOfTheEnd'
      WHEN query LIKE '%.events%' THEN 'otherReads'
      ELSE 'searchAndBus' END AS kind, sum(calls) AS calls, sum(total_exec_time) AS ms
    FROM pg_stat_statements GROUP BY 1) AS kinds`;

async function count({ act, client: { sql }, orderCount }, inFlight) {
  await sql('SELECT pg_stat_statements_reset()');
  const countBefore = orderCount();
  await underLoad(act, { inFlight, warmUpSeconds: 0, seconds: SECONDS / 2 });
  const kinds = JSON.parse(await sql(COUNTS));
  const each = (total) => Number((total / (orderCount() - countBefore)).toFixed(2));
  const calls = Object.entries(kinds).map(([kind, [callCount]]) => [kind, each(callCount)]);
  return { ...Object.fromEntries(calls), msInAppends: each(kinds.appends[1]) };
}

export async function measureRoundTrips(name) {
  const postgresSettings = ['--shared-preload-libraries=pg_stat_statements'];
  async function measure(stage) {
    await stage.client.sql('CREATE EXTENSION pg_stat_statements');
    await underLoad(stage.act, { inFlight: IN_FLIGHT, warmUpSeconds: SECONDS / 3, seconds: 0 });
    return { alone: await count(stage, 1), loaded: await count(stage, IN_FLIGHT) };
  }
  const byReplicas = {};
  for (const replicas of [1, 2, 3])
    byReplicas[replicas] = await onStage(name, measure, undefined, { replicas, postgresSettings });
  return { byReplicas };
}
