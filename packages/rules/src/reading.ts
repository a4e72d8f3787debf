import { expressionOf, type ObserveStep } from '@countersign/config';
import type { Observation } from '@countersign/connectors';
import { ok, type Json, type Result } from '@countersign/core';
import type { Scope } from '@countersign/expressions';
import { touchesBound } from './bind.ts';
import { isAskedOf, readReply, replyVariables } from './conditions.ts';
import { evaluating, lookUpDenied, unobservable, type LookUpFault } from './denials.ts';
import { searchResultOf, type SearchResult } from './found.ts';

/** One reply, and the step that asked for it. */
export interface LookUp {
  readonly where: string;
  readonly step: ObserveStep & { readonly found_when?: string };
  readonly reply: Observation;
  /** For `reconcile`: the target has taken the write as a job. */
  readonly isAccepted?: boolean;
  /** The action's variables, with these added. */
  readonly variablesWith: (more: Scope) => Scope;
}

const variablesOf = ({ reply, variablesWith }: LookUp) =>
  variablesWith(replyVariables({ result: reply.value, http: reply.http }));

/**
 * Tests a condition on a reply. Undefined if the condition is missing or does not apply. A condition that was written
 * for a state may throw on a reply that holds no state, and that also gives undefined.
 */
function holds(source: string | undefined, lookUp: LookUp): Result<boolean | undefined, LookUpFault> {
  const { where, reply } = lookUp;
  if (source === undefined || !isAskedOf(source, reply)) return ok(undefined);
  const tested = evaluating(where, () => expressionOf(source).test(variablesOf(lookUp)));
  if (tested.ok) return tested;
  return reply.value !== null && reply.problem === undefined ? lookUpDenied(tested.reason) : ok(undefined);
}

/**
 * True if the reply shows that the thing is absent, and false if it shows a state. Anything else fails. With
 * `isVouchedFor`, the connector's `problem` is ignored.
 */
function showsAbsence(lookUp: LookUp, isVouchedFor = false): Result<boolean, LookUpFault> {
  const { where, step, reply } = lookUp;
  const { value, http, problem, isProblemLasting } = reply;
  if (value === null && problem === undefined) {
    // GitHub answers 404 to a token that may not see a thing, so a step can refuse to take that for absence.
    const hasFailed = holds(http && step.failed_when, lookUp);
    if (!hasFailed.ok) return hasFailed;
    return hasFailed.value ? unobservable(where, '`failed_when` holds of the reply.', true) : ok(true);
  }
  const isAbsent = holds(step.absent_when, lookUp);
  if (!isAbsent.ok) return isAbsent;
  if (isAbsent.value) return ok(true);
  const reading = readReply(step, { result: value, http }, () => variablesOf(lookUp));
  if (reading.says === 'done' || (reading.says === 'nothing' && (problem === undefined || isVouchedFor))) {
    return ok(value === null);
  }
  if (problem !== undefined) return unobservable(where, problem, isProblemLasting);
  if (reading.says === 'unreadable')
    return unobservable(where, `A condition fails on the reply: ${reading.cause}`, true);
  const cause = reading.says === 'failed' ? '`failed_when` holds' : '`done_when` does not hold';
  return unobservable(where, `${cause} of the reply.`);
}

/** Gives `value`, unless a list that the step binds is only partly in the reply. */
function ifListsAreWhole({ where, step, reply }: LookUp, value: Json): Result<Json, LookUpFault> {
  const path = reply.partial?.find((place) => touchesBound(place, step.bind));
  if (path === undefined) return ok(value);
  const advice = 'Narrow the request, or give the step "one_page: true" if a part is enough.';
  return unobservable(
    where,
    `The reply says that ${path ? `"${path}"` : 'it'} is only a part of a list. ${advice}`,
    true,
  );
}

/** The state that an observation's reply shows, or null for its absence. Fails if it shows neither. */
export function stateOf(lookUp: LookUp): Result<Json, LookUpFault> {
  const isAbsent = showsAbsence(lookUp);
  if (!isAbsent.ok) return isAbsent;
  return isAbsent.value ? ok(null) : ifListsAreWhole(lookUp, lookUp.reply.value);
}

/** A URL that ends in the key is not a search: it gives the write's own record, or nothing. */
const isAddressedByKey = (step: LookUp['step']): boolean =>
  'get' in step && typeof step.get === 'string' && /^[^?]*\/\{\{\s*key\s*\}\}$/.test(step.get);

function resultByDefault({ step, reply }: LookUp): SearchResult {
  if (step.found_when !== undefined) return 'unclear';
  const searched = reply.searched ?? reply.value;
  if (step.absent_when === undefined) return searchResultOf(searched, isAddressedByKey(step));
  // The step has said how absence looks, so any other text is the write.
  return typeof searched === 'string' || reply.searched === false ? 'found' : searchResultOf(searched, true);
}

/** What the reply to `reconcile` has found, or null if it certainly found nothing. Fails if it is unclear. */
export function findingOf(lookUp: LookUp): Result<Json, LookUpFault> {
  const { where, step, reply } = lookUp;
  const tested = holds(step.found_when, lookUp);
  if (!tested.ok) return tested;
  const isFound = tested.value;
  const isAbsent = showsAbsence(lookUp, isFound);
  if (!isAbsent.ok) return isAbsent;
  // What shows that a deletion happened is that nothing is there.
  if (isAbsent.value) return ok(isFound && reply.value === null ? { found: true } : null);
  const result = isFound === undefined ? resultByDefault(lookUp) : isFound ? 'found' : 'nothing';
  if (result === 'found') return ok(reply.value);
  if (result === 'unclear')
    return unobservable(where, 'The reply may or may not show the write. Say which with `found_when`.', true);
  if (lookUp.isAccepted && searchResultOf(reply.searched ?? reply.value) !== 'nothing')
    return unobservable(where, 'The target still shows a job that has not finished.');
  return ifListsAreWhole(lookUp, null);
}
