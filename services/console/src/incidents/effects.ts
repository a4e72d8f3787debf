import type { Configuration } from '@countersign/config';
import { loadUndoability } from '@countersign/containment';
import { approverOf, ifDamaged, isoTime, outcomeOf, showProposalTo, STAFF, writeOf } from '@countersign/core';
import type { IncidentFilter, Proposal } from '@countersign/core';
import { loadListed } from '@countersign/search';
import type { ConsoleContext } from '../context.ts';
import { shortened } from '../shortened.ts';
import type { EffectView } from './schema.ts';

/** Older effects are counted, and their owners told, but they are not listed. */
const MAX_LISTED_EFFECTS = 100_000;
const MAX_LISTED_CHARS = 16_000_000;
/** Of a summary or instructions, which may quote whole arguments. The proposal has the rest. */
const MAX_TEXT_LENGTH = 10_000;

export interface Findings {
  readonly effects: EffectView[];
  readonly untrusted: string[];
  readonly countsByOwner: Map<string, number>;
  effectCount: number;
}

const startOf = (proposal: Proposal) => proposal.execution?.firstStartedAtMs ?? proposal.proposedAtMs;

/** An effect lies somewhere between its start and its recorded outcome, so any overlap with the range counts. */
function isCovered(proposal: Proposal, { agent, sinceMs, untilMs }: IncidentFilter): boolean {
  const endMs = proposal.status === 'executed' ? proposal.updatedAtMs : Infinity;
  return (
    outcomeOf(proposal.status) !== 'none' &&
    (agent === null || agent === writeOf(proposal).agent) &&
    startOf(proposal) <= (untilMs ?? Infinity) &&
    endMs >= (sinceMs ?? 0)
  );
}

type Undo = Pick<EffectView, 'undo' | 'undoId'>;
const NO_UNDO: Undo = { undo: 'none', undoId: null };

async function findUndo(
  context: ConsoleContext,
  configuration: Configuration,
  proposal: Proposal,
): Promise<Undo> {
  const { undoability } = await loadUndoability(context, configuration, proposal);
  switch (undoability.state) {
    case 'none':
      return NO_UNDO;
    case 'proposed':
    case 'done':
      return { undo: undoability.state, undoId: undoability.undo.id };
    case 'available':
      // An incident's writes are undone in bulk, and reversing an undo would bring back a write that someone wanted gone.
      return proposal.facts.undoes === null ? { undo: 'available', undoId: null } : NO_UNDO;
  }
}

function viewEffect({ actions }: Configuration, proposal: Proposal, undo: Undo): EffectView {
  const { id, status, facts, details } = proposal;
  const approver = approverOf(proposal);
  const shown = showProposalTo(STAFF, proposal);
  const { targets = [], summary = null, reference = null, recovery } = shown ?? {};
  return {
    proposalId: id,
    status: status as EffectView['status'],
    startedAt: isoTime(startOf(proposal)),
    agent: facts.agent,
    action: facts.action,
    targets,
    reference,
    summary: summary && shortened(summary, MAX_TEXT_LENGTH),
    approvedBy: approver && 'names' in approver ? approver.names : [],
    allowedBy: shown?.allowedBy ?? [],
    resolvedBy: shown?.endedBy?.name ?? null,
    erased: !details,
    // Whoever owns the action today is the one who can act, even if someone else did then.
    owner: actions.get(facts.action ?? '')?.recovery?.owner ?? recovery?.owner ?? null,
    instructions: recovery?.instructions == null ? null : shortened(recovery.instructions, MAX_TEXT_LENGTH),
    ...undo,
    standingId: approver?.kind === 'standing' ? approver.id : undefined,
    planId: facts.plan ? id : (facts.step?.planId ?? facts.undoneFor ?? null),
    undoes: facts.undoes,
  };
}

const lengthOf = ({ targets, reference, summary, instructions }: EffectView): number =>
  [...targets, reference, summary, instructions].reduce((sum, text) => sum + (text?.length ?? 0), 0);

/** Every write that the filter covers and that has had an effect, or may have. */
export async function findEffects(
  context: ConsoleContext,
  configuration: Configuration,
  filter: IncidentFilter,
): Promise<Findings> {
  const findings: Findings = { effects: [], untrusted: [], countsByOwner: new Map(), effectCount: 0 };
  const { effects, untrusted, countsByOwner } = findings;
  const describe = async (proposal: Proposal) => {
    const undo = await findUndo(context, configuration, proposal).catch(
      ifDamaged(() => {
        untrusted.push(proposal.id);
        return NO_UNDO;
      }),
    );
    return viewEffect(configuration, proposal, undo);
  };

  // The index narrows the search. What counts is decided from each proposal's own stream.
  const ids = await context.search.findEffects(filter);
  let listedChars = 0;
  const listed = await loadListed(context, ids, async ({ proposal }) => {
    if (!isCovered(proposal, filter)) return;
    const effect = await describe(proposal);
    listedChars += lengthOf(effect);
    if (++findings.effectCount <= MAX_LISTED_EFFECTS && listedChars <= MAX_LISTED_CHARS) effects.push(effect);
    if (effect.owner) countsByOwner.set(effect.owner, (countsByOwner.get(effect.owner) ?? 0) + 1);
  });
  for (const id of listed.untrusted) untrusted.push(id);
  effects.sort((left, right) => Date.parse(right.startedAt) - Date.parse(left.startedAt));
  return findings;
}
