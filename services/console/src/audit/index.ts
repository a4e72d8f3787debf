import {
  eventSchema,
  exportLineSchema,
  exportLog,
  filterSchema,
  momentSchema,
  replayOperation,
  replayState,
  sourceOfLog,
  streamOfProposal,
  verify,
} from '@countersign/audit';
import { fail, NO_SUCH_PROPOSAL, ok, type Refusal, type Result } from '@countersign/core';
import { routeOf, type Reply, type Route } from '@countersign/http';
import { latestCheckpoint } from '@countersign/log';
import * as z from 'zod';
import type { ConsoleContext } from '../context.ts';
import { takeTurn } from './turns.ts';

const route = routeOf<ConsoleContext>();

/**
 * These routes work even if the configuration is not the active one, since that may be the very fault to investigate.
 */
const FOR_AUDITORS = { method: 'GET', access: 'auditor', worksWhileInactive: true } as const;

const NO_CHECKPOINT: Refusal = {
  code: 'not_found',
  message: 'No checkpoint has been signed yet. Is a projector running?',
};

const reportSchema = z.looseObject({
  ok: z.boolean(),
  events: z.int(),
  faultCount: z.int(),
  faults: z.array(z.looseObject({ code: z.string(), message: z.string() })),
  unchecked: z.array(z.object({ code: z.string(), count: z.int(), message: z.string() })),
});

function inLines(
  context: ConsoleContext,
  signal: AbortSignal,
  lines: AsyncIterable<object>,
): Promise<Result<Reply>> {
  const turn = takeTurn(context, signal);
  if (!turn.ok) return Promise.resolve(turn);
  const inTurn = async function* () {
    try {
      yield* lines;
    } finally {
      turn.value.end();
    }
  };
  return Promise.resolve(ok({ lines: inTurn() }));
}

async function* thenSummary(items: AsyncGenerator<object, object>): AsyncGenerator<object> {
  const summary = yield* items;
  yield { summary };
}

export const AUDIT_ROUTES: readonly Route<ConsoleContext>[] = [
  route({
    ...FOR_AUDITORS,
    name: 'exportLog',
    path: '/v1/audit/export',
    summary: 'The log, or the operations that match, between a header and a seal',
    query: filterSchema.extend({
      payloads: z.stringbool().default(true).describe('Whether to include private payloads.'),
    }),
    reply: exportLineSchema,
    repliesInLines: true,
    handle: (context, { query: { payloads, ...filter }, signal }) =>
      inLines(context, signal, exportLog(context, { filter, payloads, signal })),
  }),
  route({
    ...FOR_AUDITORS,
    name: 'getCheckpoint',
    path: '/v1/audit/checkpoint',
    summary: 'The latest signed checkpoint, to keep somewhere else',
    reply: eventSchema,
    async handle({ reader }) {
      const checkpoint = await latestCheckpoint(reader);
      return checkpoint ? ok({ body: checkpoint }) : fail(NO_CHECKPOINT);
    },
  }),
  route({
    ...FOR_AUDITORS,
    name: 'verifyLog',
    path: '/v1/audit/verify',
    summary: 'Verify the whole log and its promises, on the server',
    reply: reportSchema,
    async handle(context, { signal }) {
      const turn = takeTurn(context, signal);
      if (!turn.ok) return turn;
      return ok({ body: await verify(sourceOfLog(context.reader, { signal })).finally(turn.value.end) });
    },
  }),
  route({
    ...FOR_AUDITORS,
    name: 'replayLog',
    path: '/v1/audit/replay',
    summary: "One operation's timeline, or every proposal and stop as of a moment",
    query: filterSchema
      .pick({ proposal: true })
      .extend({ at: momentSchema.optional().describe("An event's number, or a time.") }),
    reply: z.looseObject({
      summary: z.looseObject({ verification: reportSchema }).optional().describe('The last line.'),
    }),
    repliesInLines: true,
    async handle(context, { query: { proposal, at }, signal }) {
      const source = sourceOfLog(context.reader, { filter: { proposal }, signal });
      if (proposal === undefined) return inLines(context, signal, thenSummary(replayState(source, { at })));
      if ((await context.reader.store.readLast(streamOfProposal(proposal))) === undefined)
        return fail(NO_SUCH_PROPOSAL);
      return inLines(context, signal, thenSummary(replayOperation(source, proposal, { at })));
    },
  }),
];
