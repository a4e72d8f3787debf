import { expressionOf, type ObserveStep } from '@countersign/config';
import type { Observation } from '@countersign/connectors';
import type { Json } from '@countersign/core';
import { ExpressionError, type Scope } from '@countersign/expressions';
import { touchesBound } from './bind.ts';
import { isAskedOf, readReply, replyVariables } from './conditions.ts';
import { evaluating, unobservable } from './denied.ts';
import { searchResultOf, type Search } from './found.ts';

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

/** Nothing where the condition is not asked. One written for a state may well throw on a reply that holds none. */
function holds(source: string | undefined, lookUp: LookUp): boolean | undefined {
  const { where, reply } = lookUp;
  if (source === undefined || !isAskedOf(source, reply)) return undefined;
  const test = () => expressionOf(source).test(variablesOf(lookUp));
  if (reply.value !== null && reply.doubt === undefined) return evaluating(where, test);
  try {
    return test();
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** Throws unless the reply shows a state or its absence. `isVouchedFor` overrides the connector's doubt. */
function isAbsent(lookUp: LookUp, isVouchedFor = false): boolean {
  const { where, step, reply } = lookUp;
  const { value, http, doubt, isDoubtLasting } = reply;
  if (value === null && doubt === undefined) {
    // GitHub answers 404 to a token that may not see a thing, so a step can refuse to take that for absence.
    if (http && holds(step.failed_when, lookUp))
      throw unobservable(where, '`failed_when` holds of the reply.', true);
    return true;
  }
  if (holds(step.absent_when, lookUp)) return true;
  const reading = readReply(step, { result: value, http }, () => variablesOf(lookUp));
  if (reading.says === 'done' || (reading.says === 'nothing' && (doubt === undefined || isVouchedFor))) {
    return value === null;
  }
  if (doubt !== undefined) throw unobservable(where, doubt, isDoubtLasting);
  if (reading.says === 'unreadable')
    throw unobservable(where, `A condition fails on the reply: ${reading.cause}`, true);
  const cause = reading.says === 'failed' ? '`failed_when` holds' : '`done_when` does not hold';
  throw unobservable(where, `${cause} of the reply.`);
}

function requireWholeLists({ where, step, reply }: LookUp): void {
  const path = reply.partial?.find((place) => touchesBound(place, step.bind));
  if (path === undefined) return;
  const advice = 'Narrow the request, or give the step "one_page: true" if a part is enough.';
  throw unobservable(
    where,
    `The reply says that ${path ? `"${path}"` : 'it'} is only a part of a list. ${advice}`,
    true,
  );
}

/** The state that an observation's reply shows, or null for its absence. Throws if it shows neither. */
export function stateOf(lookUp: LookUp): Json {
  if (isAbsent(lookUp)) return null;
  requireWholeLists(lookUp);
  return lookUp.reply.value;
}

/** Such an address is no search: it holds the write's own record, or nothing. */
const isAddressedByKey = (step: LookUp['step']): boolean =>
  'get' in step && typeof step.get === 'string' && /^[^?]*\/\{\{\s*key\s*\}\}$/.test(step.get);

function resultByDefault({ step, reply }: LookUp): Search {
  if (step.found_when !== undefined) return 'unclear';
  const searched = reply.searched ?? reply.value;
  if (step.absent_when === undefined) return searchResultOf(searched, isAddressedByKey(step));
  // The step has said how absence looks, so any other text is the write.
  return typeof searched === 'string' || reply.searched === false ? 'found' : searchResultOf(searched, true);
}

/** What the reply to `reconcile` has found, or null if it certainly found nothing. Throws if it is unclear. */
export function findingOf(lookUp: LookUp): Json {
  const { where, step, reply } = lookUp;
  const isFound = holds(step.found_when, lookUp);
  if (isAbsent(lookUp, isFound)) {
    // What shows that a deletion happened is that nothing is there.
    return isFound && reply.value === null ? { found: true } : null;
  }
  const result = isFound === undefined ? resultByDefault(lookUp) : isFound ? 'found' : 'nothing';
  if (result === 'found') return reply.value;
  if (result === 'unclear') {
    throw unobservable(where, 'The reply may or may not show the write. Say which with `found_when`.', true);
  }
  if (lookUp.isAccepted && searchResultOf(reply.searched ?? reply.value) !== 'nothing')
    throw unobservable(where, 'The target still shows a job that has not finished.');
  requireWholeLists(lookUp);
  return null;
}
