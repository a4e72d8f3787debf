import {
  consequenceOf,
  currentNameOf,
  HOLDS,
  InputError,
  IntegrityError,
  LostEventsError,
  needsSuccessor,
  placeStop,
  SIGN_INS,
  STOPS,
  streamNamed,
  TOKENS,
  TRUST,
  UNKNOWN_ROWS,
} from '@countersign/core';
import type { Consequence, SetAsideStream, Trust, TrustEvent } from '@countersign/core';
import { Journal, LogReader } from '@countersign/log';
import { randomId, REAL_WORLD } from '@countersign/process';
import { withLog, type LocalOptions, type Log } from './log.ts';
import { chooseSuccessor, restoreHolders, revokeEarlierCredentials } from './successors.ts';

const MAX_REASON_LENGTH = 500;
const MAX_NAMES_IN_MESSAGE = 100;

export interface SetAsideOrder {
  readonly streams: readonly string[];
  /** It is public, and cannot be erased. */
  readonly reason: string;
  /** Also accept deleted rows whose stream is not known. */
  readonly missingRows?: boolean;
}

interface Order extends SetAsideOrder {
  /** The streams that the audit finds damaged. It can name one that this host never saw, if others refer to it. */
  readonly audited: readonly string[];
}

interface SetAside {
  readonly streams: readonly (SetAsideStream & { readonly notice: string })[];
  readonly acceptedRows: { readonly count: number; readonly notice: string | null } | null;
  readonly stopId: string | null;
}

async function findDamage(reader: LogReader, name: string): Promise<IntegrityError | undefined> {
  const stream = streamNamed(name);
  try {
    if (stream) await reader.fold(stream);
    else if (await reader.store.readLast(name)) return new IntegrityError(name, 0, 'it is not one of ours');
    return reader.damage.list().find((damage) => damage.stream === name);
  } catch (error) {
    if (error instanceof IntegrityError) return error;
    throw error;
  }
}

/** The rows to accept, if any. Once every hole belongs to a stream that is set aside, hosts that never saw them can go on too. */
async function rowsToAccept(reader: LogReader, order: Order, trust: Trust) {
  const survey = await reader.losses.surveyRows({ afresh: true });
  const { missingRows: count, verdict } = survey;
  if (count === survey.accepted.count || count === 0) {
    if (order.missingRows) throw new InputError('No rows are missing that have not been accepted already.');
    // The streams that are named now may be those of holes that were accepted as unknown.
    return count > 0 ? { count, areKnown: true } : undefined;
  }
  const isLeft = (name: string) => !order.streams.includes(name) && !trust.setAside.has(name);
  const left = [...survey.lacking.keys()].filter(isLeft);
  if (verdict === 'known' && left.length === 0) return { count, areKnown: true };
  if (!order.missingRows) return undefined;
  // Once the rows are accepted, a new host has only the log to tell it which streams not to trust.
  const unnamed = [...new Set([...left, ...order.audited.filter(isLeft)])];
  if (verdict !== 'rolled_back' && unnamed.length > 0) {
    throw new InputError(
      `Some of the missing rows may belong to these streams, so name them too: ${unnamed.slice(0, MAX_NAMES_IN_MESSAGE).join(' ')}`,
    );
  }
  return { count, areKnown: false };
}

/** Refuses an order that names a sound stream, or that could not be carried out whole. */
async function plan({ reader }: Log, order: Order) {
  // A witness that knows more can tell more streams. After a restore it cannot find its place, and goes on as it is.
  await reader.witness?.catchUp().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  const trust = await reader.load(TRUST);
  const rows = await rowsToAccept(reader, order, trust);
  const streams: SetAsideStream[] = [];
  for (const stream of new Set(order.streams)) {
    if (trust.setAside.has(stream)) throw new InputError(`The stream ${stream} has been set aside already.`);
    // Another host's witness may know that some of the unknown rows were this stream's.
    const mayLackRows = rows?.areKnown === false && streamNamed(stream) !== undefined;
    if (!mayLackRows && !order.audited.includes(stream) && !(await findDamage(reader, stream))) {
      throw new InputError(
        `This host finds no damage in a stream ${JSON.stringify(stream)}. \`countersign audit verify\` names the damaged ones.`,
      );
    }
    const successor = needsSuccessor(stream) ? await chooseSuccessor(reader.store, stream) : undefined;
    streams.push({ stream, ...(successor !== undefined && { successor }) });
  }
  const consequences: Consequence[] = streams.map(({ stream }) => consequenceOf(stream));
  if (rows && !rows.areKnown) consequences.push(UNKNOWN_ROWS);

  /** Where a safeguard's events go once the order is carried out. */
  const nameAfterwards = async (safeguard: string) => {
    const current = currentNameOf(trust, safeguard);
    const successor = streams.find(({ stream }) => stream === current)?.successor;
    const damage = successor ? undefined : await findDamage(reader, current);
    // A log that was rolled back takes events as it does in a restore.
    if (damage && !(damage instanceof LostEventsError))
      throw new InputError(`This needs the stream ${current}, which is damaged too. Name it as well.`);
    return successor ?? current;
  };
  return { streams, rows, stopping: consequences.filter(({ stopsWrites }) => stopsWrites), nameAfterwards };
}

/** The events in `trust` come last. Until then nothing reads a successor, so an interrupted run permits nothing. */
async function carryOut(log: Log, order: Order): Promise<SetAside> {
  const { streams, rows, stopping, nameAfterwards } = await plan(log, order);
  // The witness would refuse these appends while the whole log is held back.
  const reader = new LogReader(log.reader.store, log.reader.keyring);
  await reader.renewTrust();
  const journal = new Journal(reader, log.signer('admin').key, REAL_WORLD);
  const { reason } = order;

  const stopId = stopping.length > 0 ? randomId(REAL_WORLD, 'stop') : null;
  if (stopId) {
    const notices = new Set(stopping.map(({ notice }) => notice));
    const stop = { stopId, scope: {}, by: null, trigger: 'damage', evidence: [] };
    await journal.record({ ...STOPS, name: await nameAfterwards(STOPS.name) }, (stops) =>
      placeStop(stops, { ...stop, reason: ['Damage to the log was set aside.', ...notices].join(' ') }),
    );
  }
  for (const { stream, successor } of streams) {
    if (successor === undefined) continue;
    const kind = streamNamed(stream)?.kind.name;
    if (kind === HOLDS.name) await restoreHolders(log.reader, journal, successor);
    if (kind === TOKENS.name) await revokeEarlierCredentials(reader, journal, { tokens: successor });
    if (kind === SIGN_INS.name)
      await revokeEarlierCredentials(reader, journal, {
        tokens: await nameAfterwards(TOKENS.name),
        signIns: stream,
      });
  }
  await journal.record(TRUST, (): TrustEvent[] => [
    ...streams.map((one) => ({ type: 'StreamSetAside', data: { ...one, reason } }) as const),
    ...(rows ? [{ type: 'MissingRowsAccepted', data: { count: rows.count, reason } } as const] : []),
  ]);
  return {
    streams: streams.map((one) => ({ ...one, notice: consequenceOf(one.stream).notice })),
    acceptedRows: rows ? { count: rows.count, notice: rows.areKnown ? null : UNKNOWN_ROWS.notice } : null,
    stopId,
  };
}

/** Records, with the admin key, that Countersign carries on without some damaged streams. Services may keep running. */
export async function setAside(
  options: LocalOptions,
  order: SetAsideOrder,
  audit?: () => Promise<readonly string[]>,
): Promise<SetAside> {
  if (order.reason.trim() === '' || order.reason.length > MAX_REASON_LENGTH)
    throw new InputError(`Give a reason of 1 to ${MAX_REASON_LENGTH} characters.`);
  if (order.streams.length === 0 && !order.missingRows)
    throw new InputError(
      'Name a stream, or pass --missing-rows. `countersign audit verify` says what is damaged.',
    );
  if (order.streams.includes(TRUST.name))
    throw new InputError(
      'The stream trust says which keys count, so it cannot be set aside. Restore a backup.',
    );
  // This reads the whole log, so a mistaken order is refused first.
  const audited = (await audit?.()) ?? [];
  return withLog(options, (log) => carryOut(log, { ...order, audited }), 'repair');
}
