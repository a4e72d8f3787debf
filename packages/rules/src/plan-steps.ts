// What can be worked out of a plan's step before the values of its references are known. The rest waits for its turn,
// when the step is checked and judged whole.
import { connectorPartOf, expressionOf, withLetsBehind } from '@countersign/config';
import type { Action, Configuration, ObserveStep } from '@countersign/config';
import { fail, isJsonObject, ok, patternsOverlap, performerOf, replacingReferences } from '@countersign/core';
import { scopeCovers, standInFor } from '@countersign/core';
import type { Caller, Denial, Json, JsonObject, PlannedStep, Result, StepReference } from '@countersign/core';
import { compileArguments, expressionsIn, type Expression } from '@countersign/expressions';
import { checkCall, type Call } from './call.ts';

export const notPlannable = (message: string): Denial => ({ code: 'not_plannable', message });

/** A plan runs by itself from its first write to its last, so each step must be a write that the executor sends. */
export function denialOfUnplannable(action: Action): Denial | undefined {
  if (action.effect === 'read')
    return notPlannable('A plan holds only writes. Make this read first, and put what it gives in the plan.');
  if (action.preview) return notPlannable('This action is in preview and never runs. Propose it by itself.');
  const performer = performerOf(action);
  return performer === 'executor'
    ? undefined
    : notPlannable(
        `This action is performed by ${performer === 'agent' ? 'you' : 'a person'}. Propose it by itself.`,
      );
}

const bare = (...sources: (string | boolean | undefined)[]) =>
  sources.flatMap((source) => (source === undefined ? [] : expressionOf(source)));

const expressionsOfLookUp = (step: ObserveStep) => [
  ...expressionsIn(connectorPartOf(step, 'observe')),
  ...bare(step.when, step.each, step.absent_when, step.done_when, step.failed_when),
];

/** Which of an action's expressions read what is not known yet. */
function unknownsOf(action: Action, args: readonly string[]) {
  const unknown: Record<string, readonly string[] | 'all'> = { args };
  const isUnknown = ([variable = '', field]: readonly string[]) => {
    const fields = Object.hasOwn(unknown, variable) ? unknown[variable] : undefined;
    return fields !== undefined && (fields === 'all' || field === undefined || fields.includes(field));
  };
  const dependsOn = (expressions: readonly Expression[]) =>
    withLetsBehind(action, expressions).some(({ references }) => references.some(isUnknown));
  if (dependsOn(expressionsIn(action.target))) Object.assign(unknown, { target: 'all', targets: 'all' });
  if (dependsOn(expressionsIn(action.key ?? null))) unknown.key = 'all';
  const observations: string[] = [];
  for (const [name, step] of Object.entries(action.observe)) {
    if (!dependsOn(expressionsOfLookUp(step))) continue;
    observations.push(name);
    unknown.observed = observations;
  }
  /** A stand-in tells the truth only where the value is put in as it is, and nothing is worked out from it. */
  const isShowable = (template: Json | undefined) =>
    expressionsIn(template ?? null).every(
      (one) => !dependsOn([one]) || /^\s*(target|args(\.\w+|\[(["'])[^"']+\3\])?\??)\s*$/.test(one.source),
    );
  return { observations, dependsOn, isShowable };
}

/** The schema, but that it takes anything for these arguments. */
function schemaTakingAny({ args }: Action, names: readonly string[]) {
  const declared = isJsonObject(args.properties) ? args.properties : {};
  const loosened = names.filter((name) => Object.hasOwn(declared, name)).map((name) => [name, {}] as const);
  return compileArguments(
    loosened.length > 0 ? { ...args, properties: { ...declared, ...Object.fromEntries(loosened) } } : args,
  );
}

/** The action without its parts that depend on these arguments. */
function knownPartOf(action: Action, names: readonly string[]) {
  const { observations, dependsOn, isShowable } = unknownsOf(action, names);
  if (!isShowable([action.target, connectorPartOf(action.apply ?? {}, 'apply')])) {
    return fail(
      notPlannable(
        'Its request is worked out from a value that an earlier step gives, so it cannot be shown beforehand. Propose it once that step has run.',
      ),
    );
  }
  const unseenChecks = action.checks.filter(({ require }) => dependsOn(bare(require)));
  // A customer reads the wording, and a check that has not run may be all that keeps them from what was observed.
  const quotesState = (template: Json) =>
    withLetsBehind(action, expressionsIn(template)).some(({ references }) =>
      references.some(([variable]) => variable === 'observed'),
    );
  const wording = <Template extends Json>(template: Template | undefined) =>
    template && isShowable(template) && !(unseenChecks.length > 0 && quotesState(template))
      ? template
      : undefined;
  const { if_match: guard, ...unguarded } = action.apply ?? {};
  const { undo, recovery } = action;
  const known: Action = {
    ...action,
    argumentSchema: schemaTakingAny(action, names),
    key: dependsOn(expressionsIn(action.key ?? null)) ? undefined : action.key,
    observe: Object.fromEntries(
      Object.entries(action.observe).filter(([name]) => !observations.includes(name)),
    ),
    checks: action.checks
      .filter((check) => !unseenChecks.includes(check))
      .map((check) => ({ ...check, message: isShowable(check.message) ? check.message : undefined })),
    apply: observations.some((name) => name === guard) ? unguarded : action.apply,
    version: dependsOn(expressionsIn(action.version ?? null)) ? undefined : action.version,
    summary: wording(action.summary),
    diff: wording(action.diff),
    undo: dependsOn(bare(undo?.when)) ? undefined : undo,
    recovery: isShowable(recovery?.instructions) ? recovery : undefined,
  };
  return ok({ known, unseen: { observations, checks: unseenChecks.map((check) => check.else) } });
}

export const holdsStandIn = (target: string, references: readonly StepReference[] = []): boolean =>
  references.some((reference) => target.includes(standInFor(reference)));

/** A target that holds a stand-in passes if some value would put it in scope. At its turn, the real one must be. */
function denialOfScope({ scope }: Caller, targets: readonly string[], references: readonly StepReference[]) {
  const mayBeCovered = (target: string) => {
    if (!holdsStandIn(target, references)) return scopeCovers(scope, target);
    const shape = references.reduce((text, one) => text.replaceAll(standInFor(one), '**'), target);
    return scope.every((patterns) => patterns.some((pattern) => patternsOverlap([pattern, shape])));
  };
  const outside = targets.find((target) => !mayBeCovered(target));
  return (
    outside && {
      code: 'out_of_scope',
      message: `The target ${JSON.stringify(outside)} is outside your scope.`,
    }
  );
}

function takesOnlyText({ argumentSchema }: Action, arg: string): boolean {
  const { types = [] } = argumentSchema.declared.find(({ name }) => name === arg)?.allowed ?? {};
  return types.length > 0 && types.every((type) => type === 'string');
}

/** As `checkCall`, for a step with references. The call's action is only the part that can be worked out now. */
export function checkCallWithStandIns(
  configuration: Configuration,
  caller: Caller,
  { action, args }: { readonly action: Action; readonly args: JsonObject },
  references: readonly StepReference[],
): Result<{ readonly call: Call } & Pick<PlannedStep, 'references' | 'unseen'>, Denial> {
  const part = knownPartOf(
    action,
    references.map(({ arg }) => arg),
  );
  if (!part.ok) return part;
  const { known, unseen } = part.value;
  const checked = checkCall(
    { ...configuration, actions: new Map([[action.name, known]]) },
    { ...caller, scope: [] },
    { action: action.name, args: replacingReferences(args, references, standInFor) },
  );
  if (!checked.ok) return fail(checked.reason.denial);
  const denial = denialOfScope(caller, checked.value.targets, references);
  if (denial) return fail(denial);
  return ok({
    call: { ...checked.value, scope: caller.scope },
    references: references.map((one) => (takesOnlyText(action, one.arg) ? { ...one, asText: true } : one)),
    unseen,
  });
}
