import { firstDecisionsOf, sparingOf, type FirstDecision, type Proposal } from '@countersign/core';
import { votingOf } from '../asking.ts';
import type { Changed } from '../changes.ts';
import { bucketOf, privateTextsOf, publicWordsOf, stepActionsOf, type PrivateText } from '../indexed.ts';

/** Runs a statement on the index's tables, and gives each row as an array. */
export type Query = <Row extends unknown[]>(sql: string, values?: readonly unknown[]) => Promise<Row[]>;

/** The people who have a part in a waiting proposal. */
export interface Involved {
  readonly requesters: readonly string[];
  readonly interested: readonly string[];
}

/** PostgreSQL's text can hold neither a NUL nor half of a surrogate pair. */
export const storable = (text: string): string => text.replace(/[\0\p{Cs}]/gu, '\uFFFD');

export const bucketNumberOf = (target: string): number => bucketOf(target).readUInt16BE();

function rowOf(proposal: Proposal, revision: number, decision: FirstDecision | undefined) {
  const { id, status, facts } = proposal;
  const texts = privateTextsOf(proposal);
  const textsOf = (wanted: PrivateText['kind']) =>
    texts.flatMap(({ kind, text }) => (kind === wanted ? text : []));
  const targets = textsOf('target').map(storable);
  const sparing = sparingOf(proposal);
  const isPending = status === 'pending';
  const involved: Involved = { requesters: textsOf('requester'), interested: textsOf('interested') };
  return {
    id,
    revision,
    status,
    agent: facts.agent,
    action: facts.action && storable(facts.action),
    effect: facts.effect,
    proposed_at_ms: proposal.proposedAtMs,
    updated_at_ms: proposal.updatedAtMs,
    expires_at_ms: isPending ? proposal.expiresAtMs : null,
    configuration: isPending ? facts.configurationHash : null,
    decider: decision?.by,
    decided_at_ms: decision?.atMs,
    buckets: targets.map(bucketNumberOf),
    targets,
    searchable: [publicWordsOf(proposal), ...textsOf('words')].join('\n'),
    voting: votingOf(proposal),
    involved: isPending ? JSON.stringify(involved) : null,
    step_actions: stepActionsOf(proposal)?.map(storable),
    plan_id: facts.step?.planId,
    spared_by: sparing?.by,
    needed_votes: sparing?.neededVotes,
    plan_votes: sparing?.planVotes,
  };
}

const CHANGING =
  `revision status updated_at_ms expires_at_ms configuration decider decided_at_ms buckets targets
  searchable voting involved spared_by needed_votes plan_votes`.split(/\s+/);

/** Rows are locked in the order of their ids, so that two hosts cannot wait for each other. */
const UPSERT = `
  INSERT INTO countersign.search_proposals AS kept
  SELECT * FROM json_populate_recordset(NULL::countersign.search_proposals, $1) ORDER BY id
  ON CONFLICT (id) DO UPDATE SET ${CHANGING.map((column) => `${column} = excluded.${column}`).join(', ')}
  WHERE kept.revision < excluded.revision`;

/** Older state never replaces newer, whoever writes it. */
export async function writeRows(query: Query, operations: readonly Changed[]): Promise<void> {
  const rows = operations.flatMap(({ operation, revision }) => {
    const decisions = firstDecisionsOf(operation);
    return operation.map((proposal, place) => rowOf(proposal, revision, decisions[place]));
  });
  if (rows.length > 0) await query(UPSERT, [JSON.stringify(rows)]);
}

/** Each of an operation's rows says how far its stream has been indexed, so the first is enough. */
export async function revisionsOf(query: Query, operationIds: readonly string[]): Promise<number[]> {
  const ids = operationIds.map((operationId) => `${operationId}-1`);
  const known = new Map(
    await query<[id: string, revision: number]>(
      'SELECT id, revision FROM countersign.search_proposals WHERE id = ANY ($1)',
      [ids],
    ),
  );
  return ids.map((id) => known.get(id) ?? -1);
}
