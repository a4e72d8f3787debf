// Plays recorded tool calls through Countersign's HTTP API, as the agent, the customer and the reviewer.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { planRequestOf, remainderOf } from './plans.js';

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
async function approve({ send, tokens }, handoff, path, digest, leaveWaiting) {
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

/** Proposes a call or a plan, and sees it through. */
async function exchange(system, handoff, { route, request, isRepeated }, leaveWaiting) {
  const propose = () => system.send(handoff.token, `${route}?wait=${WAIT_SECONDS}`, request);
  const writesBefore = system.shop.writes.length;
  const first = await propose();
  const ended =
    first.status === 'pending'
      ? await approve(system, handoff, `${route}/${first.id}`, first.digest, leaveWaiting)
      : { asked: [], proposal: first };
  // The repeat comes after the write has changed the order, when a new proposal would be judged differently.
  const repeat = isRepeated(ended.proposal) ? await propose() : undefined;
  return { ...ended, repeat, shopWrites: system.shop.writes.length - writesBefore };
}

async function playCall(system, handoff, conversation, call, { isRepeated, leaveWaiting }) {
  const request = {
    action: call.tool,
    args: call.arguments,
    key: isWrite(call) ? randomUUID() : undefined,
    source: { reference: `conversation ${conversation}, call ${call.seq}`, evidence: call.evidence },
  };
  const sent = { route: '/v1/proposals', request, isRepeated: (proposal) => isRepeated?.(call, proposal) };
  const exchanged = await exchange(system, handoff, sent, leaveWaiting);
  return {
    ...exchanged,
    results: [{ call, proposal: exchanged.proposal, repeat: exchanged.repeat }],
    next: [],
  };
}

async function playPlan(system, handoff, conversation, calls, { isRepeated, leaveWaiting }) {
  const request = planRequestOf(conversation, calls);
  const sent = { route: '/v1/plans', request, isRepeated: (plan) => isRepeated?.(calls[0], plan) };
  const exchanged = await exchange(system, handoff, sent, leaveWaiting);
  const { proposal: plan, repeat } = exchanged;
  const { settled, next } = remainderOf(calls, plan);
  const results = settled.map((index) => ({
    call: calls[index],
    proposal: plan.steps[index],
    repeat: repeat && { ...repeat.steps[index], replayed: repeat.replayed && repeat.id === plan.id },
  }));
  return { ...exchanged, results, next };
}

/** Each run of writes with no read in between is one group, and each read is another. */
function groupWrites(calls) {
  const groups = [];
  for (const [index, call] of calls.entries()) {
    if (index > 0 && isWrite(call) && isWrite(calls[index - 1])) groups.at(-1).push(call);
    else groups.push([call]);
  }
  return groups;
}

async function playConversation(system, { name, calls }, options) {
  const { records } = system.shop;
  records.reset();
  const handoff = await handOff(system, customerOf(calls, records));
  const all = options.plans ? groupWrites(calls) : calls.map((call) => [call]);
  const groups = options.writesOnly ? all.filter(([call]) => isWrite(call)) : all;
  const [requests, results] = [[], []];
  while (groups.length > 0) {
    const group = groups.shift();
    const { asked, proposal, shopWrites, ...played } = await (group.length > 1
      ? playPlan(system, handoff, name, group, options)
      : playCall(system, handoff, name, group[0], options));
    requests.push({ calls: group, asked, proposal, shopWrites });
    results.push(...played.results);
    groups.unshift(...played.next);
  }
  results.sort((a, b) => a.call.seq - b.call.seq);
  return { name, handoff, requests, results, changedRecords: records.changed() };
}

/**
 * Resolves to one `{ name, handoff, requests, results, changedRecords }` for each conversation. `requests` has
 * `{ calls, asked, proposal, shopWrites }` for each proposal or plan, and `results` has `{ call, proposal, repeat }` for
 * each call, where a plan's step stands in for the proposal.
 */
export async function replay(system, conversations, options = {}) {
  const played = [];
  for (const conversation of conversations)
    played.push(await playConversation(system, conversation, options));
  return played;
}
