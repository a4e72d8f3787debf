import { explainPlan, planResultOf } from '@countersign/core';
import type { PlanView } from '@countersign/http';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Exchange } from './exchange.ts';
import { fitResult } from './fit-result.ts';
import { adviceToHurried, reviewLinkOf, text } from './results.ts';

/** One line about a plan's status, for MCP progress notifications, tasks and results. */
export function describePlanStatus(exchange: Exchange, view: PlanView): string {
  const { id, status, final, outcome, code, message = '', expiresAt = '' } = view;
  const why = code && code !== status ? `${status}, ${code}` : status;
  if (outcome === 'done') return `Plan ${id} was executed.`;
  if (outcome === 'partial') return `Not done: plan ${id} stopped partway (${why}). ${message}`.trim();
  if (status === 'unknown') return `The outcome of plan ${id} is unknown. ${message}`.trim();
  if (final) return `Not done: plan ${id} had no effect (${why}). ${message}`.trim();
  return status === 'pending'
    ? `Nothing has run yet. Plan ${id} waits until ${expiresAt} for a person to approve it at ${reviewLinkOf(exchange, id)}`
    : `Plan ${id} has no outcome yet (${status}).`;
}

/** Only a plan whose every step took effect is a success. `isRepeat` says that it had ended before this call. */
export function resultOfPlan(exchange: Exchange, view: PlanView, isRepeat = false): CallToolResult {
  const { id, status, final, outcome, code, digest, expiresAt, failedStep, replayed } = view;
  const repeat = replayed && { canAskAgain: isRepeat };
  const told = planResultOf(view, repeat);
  const advice = final ? undefined : adviceToHurried(exchange, view);
  const lines = [describePlanStatus(exchange, view), explainPlan(view, repeat), ...(advice ? [advice] : [])];
  const result = {
    // The steps have a block of their own, so that a cut in a large result leaves the words whole.
    content: [text(lines.join('\n')), text(`steps: ${JSON.stringify(told.steps)}`)],
    ...(outcome === 'done' ? { structuredContent: told } : { isError: true }),
    _meta: {
      'countersign/proposal': { id, status, final, outcome, code, digest, expiresAt, failedStep, replayed },
    },
  };
  return fitResult(result, `/v1/plans/${id}`, exchange.maxMessageBytes);
}
