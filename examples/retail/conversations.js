// Plays recorded tool calls through Countersign's HTTP API, as the agent, the customer and the reviewer.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';

const WAIT_SECONDS = 60;

const label = z.union([z.string(), z.number()]);
const callSchema = z.looseObject({
  run: label.optional(),
  task_id: label,
  trial: label.optional(),
  seq: z.number(),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  accepted: z.boolean().optional(),
  evidence: z.string().optional(),
});

export const isWrite = ({ tool }) => /^(cancel|exchange|modify|return)_/.test(tool);

/** Reads a JSON Lines file of calls into `[{ name, calls }]`. */
export async function readConversations(path) {
  const callsByName = new Map();
  for (const [index, line] of (await readFile(path, 'utf8')).split('\n').entries()) {
    if (line.trim() === '') continue;
    try {
      const call = callSchema.parse(JSON.parse(line));
      const name = [call.run, call.task_id, call.trial].filter((part) => part !== undefined).join('/');
      callsByName.set(name, [...(callsByName.get(name) ?? []), call]);
    } catch (cause) {
      const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : cause.message;
      throw new Error(`${path}:${index + 1} is not a call.\n${reason}`, { cause });
    }
  }
  return [...callsByName].map(([name, calls]) => ({ name, calls: calls.toSorted((a, b) => a.seq - b.seq) }));
}

/** Stands in for a sign-in: the first look-up that finds someone, or else the owner of the first record named. */
export function customerOf(calls, records) {
  const lookedUp = calls
    .filter(({ tool }) => tool.startsWith('find_user_id_'))
    .map((call) => records.findUserId(call.arguments));
  const owners = calls.map(
    ({ arguments: args }) =>
      (records.get('orders', args.order_id) ?? records.get('users', args.user_id))?.user_id,
  );
  return [...lookedUp, ...owners].find(Boolean) ?? null;
}

/** Resolves to the model's `token`, and the `requesterToken` with which the customer confirms. */
export const handOff = ({ send, tokens }, customer) =>
  send(tokens.starter, '/v1/handoffs', {
    ttl: '2h',
    context: { customer },
    ...(customer && { onBehalfOf: customer, requesterToken: true }),
  });

/** Says yes as everyone who is asked. With `leaveWaiting`, the last vote is left for a person to cast. */
async function approve({ send, tokens }, handoff, { id, digest }, leaveWaiting) {
  const path = `/v1/proposals/${id}`;
  const { requirements } = await send(tokens.reviewer, path);
  const asked = requirements.some(({ byRequester }) => !byRequester)
    ? ['customer', 'reviewer']
    : ['customer'];
  const tokenOf = { customer: handoff.requesterToken, reviewer: tokens.reviewer };
  for (const voter of leaveWaiting ? asked.slice(0, -1) : asked) {
    await send(tokenOf[voter], `${path}/approve`, { digest });
  }
  return { asked, proposal: await send(handoff.token, `${path}?wait=${leaveWaiting ? 0 : WAIT_SECONDS}`) };
}

async function play(system, handoff, conversation, call, { isRepeated, leaveWaiting }) {
  const request = {
    action: call.tool,
    args: call.arguments,
    key: isWrite(call) ? randomUUID() : undefined,
    source: { reference: `conversation ${conversation}, call ${call.seq}`, evidence: call.evidence },
  };
  const propose = () => system.send(handoff.token, `/v1/proposals?wait=${WAIT_SECONDS}`, request);
  const writesBefore = system.shop.writes.length;
  const first = await propose();
  const ended =
    first.status === 'pending'
      ? await approve(system, handoff, first, leaveWaiting)
      : { asked: [], proposal: first };
  // The repeat comes after the write has changed the order, when a new proposal would be judged differently.
  const repeat = isRepeated?.(call, ended.proposal) ? await propose() : undefined;
  return {
    conversation,
    call,
    handoff,
    ...ended,
    repeat,
    shopWrites: system.shop.writes.length - writesBefore,
  };
}

/** Resolves to one `{ conversation, call, handoff, asked, proposal, repeat, shopWrites }` for each call. */
export async function replay(system, conversations, options = {}) {
  const played = [];
  for (const { name, calls } of conversations) {
    system.shop.records.reset();
    const handoff = await handOff(system, customerOf(calls, system.shop.records));
    for (const call of calls) played.push(await play(system, handoff, name, call, options));
  }
  return played;
}
