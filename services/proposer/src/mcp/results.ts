import { connectorTypeNamed, lookUp } from '@countersign/config';
import {
  AGAIN_TOOL,
  hasFreedTargets,
  isJsonObject,
  phaseOf,
  WAIT_TOOL,
  type Json,
  type Refusal,
} from '@countersign/core';
import { publicUrlOf, type ProposalView } from '@countersign/http';
import { isCallToolResult, type CallToolResult, type TextContent } from '@modelcontextprotocol/server';
import { describeRepeat } from '../repeats/words.ts';
import type { Exchange } from './exchange.ts';
import { fitResult } from './fit-result.ts';

/** OpenAI Agents fails a run after ten turns. By this age, a hurried client has spent half of them on waiting. */
const HURRIED_PATIENCE_MS = 15_000;

export const text = (words: string): TextContent => ({ type: 'text', text: words });

/** If a reviewer edited the proposal, the call reports the status of the edited one. */
export const statusOfProposal = ({ successor, status }: ProposalView): string => successor?.status ?? status;

export const reviewLinkOf = ({ proposer, configuration }: Exchange, id: string): string =>
  `${publicUrlOf(proposer, configuration)}/inbox/proposals/${id}`;

const ADVICE_BY_STATUS: Readonly<Record<string, string>> = {
  rejected: 'A person decided this, so do not repeat the call.',
  expired: 'Call again if it is still wanted.',
  stale: 'Read the target again before you decide whether to call again.',
};

/** One line about a proposal's status, for MCP progress notifications, tasks and results. */
export function describeProposalStatus(exchange: Exchange, view: ProposalView): string {
  const { id, code, message = '' } = view;
  const status = statusOfProposal(view);
  switch (phaseOf({ ...view, status })) {
    case 'done':
      return `Proposal ${view.successor?.id ?? id} was executed.`;
    case 'no_effect': {
      const why = code && code !== status ? `${status}, ${code}` : status;
      return `Not done: proposal ${id} had no effect (${why}). ${message}`.trim();
    }
    case 'unknown':
      return `The outcome of proposal ${id} is unknown. ${message}`.trim();
    case 'running':
      return `Proposal ${id} is running, and its outcome is not known yet.`;
    case 'approved':
      return message
        ? `Proposal ${id} is approved. ${message}`
        : `Proposal ${id} has no outcome yet (${status}).`;
    case 'waiting':
      return `Proposal ${id} has no outcome yet (${status}).`;
    case 'needs_approval': {
      const { id: reviewedId, expiresAt = '' } = view.successor ?? view;
      const link = reviewLinkOf(exchange, reviewedId);
      return `Nothing has run yet. Proposal ${id} waits until ${expiresAt} for a person to approve it at ${link}`;
    }
  }
}

/** An MCP server's own content passes as it came. Any other target's answer is given as text and data. */
function answerOfTarget({ configuration }: Exchange, { action, result }: ProposalView): CallToolResult {
  if (result === undefined || result === null) return { content: [] };
  const { connection = '' } = configuration.actions.get(action ?? '') ?? {};
  const answer: unknown = result;
  if (connectorTypeNamed(configuration.document, connection)?.givesToolResults && isCallToolResult(answer))
    return answer;
  return {
    content: [text(typeof result === 'string' ? result : JSON.stringify(result))],
    ...(isJsonObject(result) && { structuredContent: result }),
  };
}

const howToAskAgain = (id: string) => `call ${AGAIN_TOOL} with ${JSON.stringify({ id })}`;

function notesOn(exchange: Exchange, view: ProposalView, isRepeat: boolean): string[] {
  const { changes, successor, erased, reference } = view;
  const { summary, observed, request, drift } = successor ?? view;
  const labelled = (label: string, value: Json | object | undefined) =>
    value === undefined ? [] : [`${label}: ${JSON.stringify(value)}`];
  return [
    ...(isRepeat ? [describeRepeat(exchange.configuration, view, howToAskAgain)] : []),
    ...(view.outcome === 'done' && view.message ? [view.message] : []),
    ...labelled('The arguments were edited in review', changes),
    ...labelled('Reference', reference),
    ...labelled('Summary', summary),
    ...labelled('Observed', observed),
    ...labelled('Request', request),
    ...labelled('What changed meanwhile', drift),
    ...(erased ? ['Its result is no longer kept.'] : []),
  ];
}

/** Every client gets the flag, since a program may read nothing else. */
const unsuccessful = (lines: readonly string[], { content, _meta }: CallToolResult): CallToolResult => ({
  isError: true,
  content: [text(lines.join('\n')), ...content],
  _meta,
});

const howToWait = (id: string) => `${WAIT_TOOL} with ${JSON.stringify({ id })}`;

/** For a client with few turns, once its call has been open for long. */
export function adviceToHurried(
  { isHurried, proposer }: Exchange,
  { id, proposedAt }: Pick<ProposalView, 'id' | 'proposedAt'>,
): string | undefined {
  const isSlow = proposer.world.nowMs() - Date.parse(proposedAt) > HURRIED_PATIENCE_MS;
  return isHurried && isSlow
    ? `This may take a while, and goes on without you. Tell the user that it is still open, and end your turn. Later, call ${howToWait(id)} to learn the outcome.`
    : undefined;
}

function adviceOn(exchange: Exchange, view: ProposalView): string | undefined {
  if (view.final) return lookUp(ADVICE_BY_STATUS, statusOfProposal(view));
  if (hasFreedTargets(view.successor ?? view))
    return `You may call with other arguments. To make this very call once more, ${howToAskAgain(view.id)}.`;
  return adviceToHurried(exchange, view) ?? `Call ${howToWait(view.id)} to wait for the outcome.`;
}

/** Only `executed` is a success, so that no client takes waiting for one. */
export function resultOfProposal(exchange: Exchange, view: ProposalView, isRepeat = false): CallToolResult {
  const { id, status, final, outcome, code, digest, expiresAt, reference, supersededBy, replayed } = view;
  const _meta = {
    'countersign/proposal': {
      id,
      status,
      final,
      outcome,
      code,
      digest,
      expiresAt,
      reference,
      supersededBy,
      replayed,
    },
  };
  const { content, structuredContent } = answerOfTarget(exchange, view);
  const statusLine = describeProposalStatus(exchange, view);
  const notes = notesOn(exchange, view, isRepeat);
  if (outcome === 'done') {
    const ours = notes.length > 0 || content.length === 0 ? [text([statusLine, ...notes].join('\n'))] : [];
    // Structured content would hide from the model that what ran is not what it has just asked for.
    const hidesNotes = exchange.prefersStructured && (isRepeat || view.changes !== undefined);
    const structured = hidesNotes ? undefined : structuredContent;
    return fitResult(
      { content: [...content, ...ours], structuredContent: structured, _meta },
      `/v1/proposals/${id}`,
      exchange.maxMessageBytes,
    );
  }
  const advice = adviceOn(exchange, view);
  const lines = [statusLine, ...notes, ...(advice ? [advice] : [])];
  return fitResult(unsuccessful(lines, { content, _meta }), `/v1/proposals/${id}`, exchange.maxMessageBytes);
}

const KEY_TAKEN =
  'This action happens once for what you named, and a call with other arguments is waiting or has run.';

/** The usual advice on a conflict is to change the key, which an MCP call does not have. */
export const resultOfRefusal = ({ code, message }: Refusal): CallToolResult =>
  unsuccessful([`${code}: ${code === 'key_conflict' ? KEY_TAKEN : message}`], {
    content: [],
    _meta: { 'countersign/refusal': { code } },
  });
