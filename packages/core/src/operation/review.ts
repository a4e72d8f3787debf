import { hashJson, isJsonArray, isJsonObject, sameJson, type Json, type JsonObject } from '../values/json.ts';
import type { Requirement } from './requirement.ts';

export const EFFECTS = ['read', 'reversible', 'irreversible'] as const;
export type Effect = (typeof EFFECTS)[number];

/** What the agent says prompted it. Nothing here is checked. */
export interface Source {
  readonly reference: string;
  readonly evidence?: Json;
}

export interface ReviewedAgent {
  readonly name: string;
  readonly owner: string | null;
  readonly onBehalfOf: string | null;
}

export interface ReviewedAction {
  readonly name: string;
  /** Covers the action's configuration, its connections' settings and any module code. */
  readonly definitionHash: string;
  readonly effect: Effect;
  /** Both are empty if the agent performs the action, and it names no connection. */
  readonly connection: string;
  readonly environment: string;
  /** Present only for the agent, so that the digests of other actions do not depend on it. */
  readonly performedBy?: 'agent';
}

/** What was asked for, and by whom. */
interface ReviewedCall {
  readonly proposalId: string;
  readonly agent: ReviewedAgent;
  readonly context: JsonObject;
  readonly args: JsonObject;
  readonly source: Source | null;
  /** People who shaped this proposal by editing it or asking for an undo. */
  readonly editors: readonly string[];
  /**
   * Present if the editor could not approve the proposal that this one replaces. It is what that proposal asked of
   * other people, and applies unless a rule asks others anyway.
   */
  readonly keptRequirements?: readonly Requirement[];
  /** What the limits ask whose budgets this would have passed when it was proposed. Missing if there are none. */
  readonly overBudget?: readonly Requirement[];
  /** The proposal whose effect this one is to reverse. */
  readonly undoes: string | null;
  /** Present if this is a plan. */
  readonly plan?: { readonly onFailure: 'stop' | 'undo'; readonly steps: readonly PlannedStep[] };
  /** Present if this is a step of the plan with that digest. */
  readonly step?: StepOfPlan & { readonly digest: string };
}

export interface StepOfPlan {
  readonly planId: string;
  readonly index: number;
}

/** An argument that is a field of an earlier step's result. */
export interface StepReference {
  readonly arg: string;
  readonly step: number;
  readonly path: string;
  /** The action takes text here, so a number is given as its digits. */
  readonly asText?: true;
}

/** One step, as its plan shows it. */
export interface PlannedStep {
  /** As the agent named it. */
  readonly action: string;
  /** Worked out before any step has run. A stand-in takes the place of each reference. */
  readonly review: PartialReview;
  readonly references?: readonly StepReference[];
  /** The names of the observations, and the codes of the checks, that must wait for those values. */
  readonly unseen?: { readonly observations: readonly string[]; readonly checks: readonly string[] };
}

interface Recovery {
  /** The action that can reverse this effect. */
  readonly undoAction: string | null;
  readonly owner: string | null;
  readonly instructions: string | null;
}

/**
 * What a call translates to, given the configuration and the target's state. The executor works it out again before
 * it writes.
 */
export interface Translation {
  readonly action: ReviewedAction;
  readonly targets: readonly string[];
  readonly observed: JsonObject;
  /** The paths in `observed` that may move without voiding an approval, such as `flight.seats`. */
  readonly mayMove?: readonly string[];
  /** The requests that made each observation. */
  readonly observedFrom: JsonObject;
  readonly version: Json;
  readonly summary: string;
  readonly diff: { readonly before: Json; readonly after: Json } | null;
  readonly recovery: Recovery;
  readonly request: JsonObject;
  /** The target itself refuses the write if the state moves after the re-check. */
  readonly conditional: boolean;
  /** Hashes of observed content that is too large to record, and of a request that holds a secret. */
  readonly boundContent: readonly string[];
  /** By connection, a keyed hash of the values that its settings take from the environment and no request shows. */
  readonly boundSettings?: Readonly<Record<string, string>>;
  /** A keyed hash of the connection that `reconcile` asks, where that is not the one that `request` shows. */
  readonly reconcilesAt?: string;
}

/** Everything that an approver is shown, and so everything that the digest covers. */
export type Review = ReviewedCall & Translation;

/** A proposal that was denied on the way has only the part that was worked out by then. */
export type PartialReview = ReviewedCall & Partial<Translation>;

export const isTranslated = (review: PartialReview): review is Review => review.request !== undefined;

/** An executor in the proposer's process meets the very review that was digested, and need not hash it again. */
const digests = new WeakMap<PartialReview, { readonly nonce: string; readonly digest: string }>();

/** The nonce is private, so a public digest cannot confirm a guess at the arguments. */
export function digestOf(nonce: string, review: PartialReview): string {
  const known = digests.get(review);
  if (known?.nonce === nonce) return known.digest;
  const digest = `v1:${hashJson({ nonce, review })}`;
  digests.set(review, { nonce, digest });
  return digest;
}

/** One field that moved. A side is missing where the field did not exist. */
export interface Change {
  readonly path: string;
  readonly before?: Json;
  readonly after?: Json;
}

export function findChanges(before: Json | undefined, after: Json | undefined, path = ''): Change[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const own = (object: JsonObject, key: string) => (Object.hasOwn(object, key) ? object[key] : undefined);
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
      findChanges(own(before, key), own(after, key), path ? `${path}.${key}` : key),
    );
  }
  if (isJsonArray(before) && isJsonArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => findChanges(item, after[index], `${path}[${index}]`));
  }
  if (before !== undefined && after !== undefined && sameJson(before, after)) return [];
  return [{ path, ...(before !== undefined && { before }), ...(after !== undefined && { after }) }];
}

/**
 * The fields that differ from what was shown. Fields that `now` lacks, because translating it failed early, are
 * skipped.
 */
export function findDrift(shown: Translation, now: Partial<Translation>): Change[] {
  return (Object.keys(now) as (keyof Translation)[]).flatMap((field) =>
    findChanges(shown[field] as Json, now[field] as Json, field),
  );
}

/** Stands in the record where a target echoed a secret. */
export const REDACTED = '[redacted]';
