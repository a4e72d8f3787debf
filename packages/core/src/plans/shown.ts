import { isStepForCustomer, type ShownProposal } from '../authority/shown.ts';
import { showProposalTo, type Viewer } from '../authority/visibility.ts';
import { outcomeOf } from '../operation/phase.ts';
import { isFinal, type Proposal, type Status } from '../operation/proposal.ts';
import type { PlannedStep } from '../operation/review.ts';
import { progressOf } from './commands.ts';
import { plannedStepsOf, stepsWritingBefore, type PlanRun } from './plan.ts';
import { shownArgsOf } from './references.ts';

/** A plan's status and outcome. They follow from its steps, which know of a doubt or a late effect before it does. */
export function standingOfPlan({ plan, steps }: Pick<PlanRun, 'plan' | 'steps'>) {
  const outcomes = steps.map((step) => (step ? outcomeOf(step.status) : 'none'));
  const doneCount = outcomes.filter((outcome) => outcome === 'done').length;
  const isWhole = doneCount === plan.facts.plan?.actions.length;
  const as = (status: Status, outcome = outcomeOf(status)) => ({ status, final: isFinal(status), outcome });
  if (plan.status === 'executed' || plan.status === 'unknown') return as(plan.status);
  if (plan.status === 'running')
    return as(steps.some((step) => step?.status === 'unknown') ? 'unknown' : 'running');
  // After a restore, an operator may resolve the plan before they resolve its step.
  if (outcomes.includes('unknown') && plan.code === 'resolved') return as('unknown');
  return doneCount === 0 ? as(plan.status) : as(isWhole ? 'executed' : 'partial');
}

/** A step that has no proposal yet, in the form of one, so that the same rule says who sees which of its fields. */
function asProposal(plan: Proposal, index: number, planned: PlannedStep): Proposal {
  const { action, review } = planned;
  const { name = null, effect = null, connection = null } = review.action ?? {};
  const details = plan.details && { ...plan.details, action, key: null, review: { ...review, targets: [] } };
  const facts = { ...plan.facts, plan: undefined, action: name, effect, connection };
  const isAtFault = plan.explanation?.failedStep === index;
  return { ...plan, facts, details, ...(!isAtFault && { code: undefined, explanation: undefined }) };
}

/** The fields of a proposal that say what a step is, before it has one. */
const PLANNED_FIELDS = [
  ...['summary', 'diff', 'observed', 'observedFrom', 'request', 'version', 'conditional', 'recovery'],
  ...['effect', 'connection', 'environment', 'definitionHash', 'code', 'message', 'detail'],
] as const;

type PlannedFields = Partial<Pick<ShownProposal, (typeof PLANNED_FIELDS)[number]>>;

function showPlanned(viewer: Viewer, plan: Proposal, index: number, planned: PlannedStep) {
  // Some of its checks have not run, and one of them may be all that keeps the agent from what it observed.
  const wary = viewer.kind === 'agent' && planned.references ? { ...viewer, exposed: [] } : viewer;
  const shown = showProposalTo(wary, asProposal(plan, index, planned));
  return {
    ...(Object.fromEntries(PLANNED_FIELDS.map((name) => [name, shown?.[name]])) as PlannedFields),
    targets: viewer.kind === 'customer' ? undefined : planned.review.targets,
  };
}

function showStep(viewer: Viewer, { plan, steps, undos }: PlanRun, index: number) {
  const plannedSteps = plannedStepsOf(plan);
  const isWithheld = viewer.kind === 'customer' && !isStepForCustomer(plan, index);
  const [planned, step, undo] = [isWithheld ? undefined : plannedSteps[index], steps[index], undos[index]];
  const isAtFault = plan.status === 'denied' && plan.explanation?.failedStep === index;
  // After a restore, the log may have forgotten steps that ran. Only the plan's own status then speaks for them.
  const known =
    step?.status ?? (plan.status === 'unknown' || plan.status === 'executed' ? plan.status : undefined);
  const status = known ?? (isAtFault ? 'denied' : isFinal(plan.status) ? 'skipped' : 'planned');
  const asPlanned = planned && showPlanned(viewer, plan, index, planned);
  const asMade = step && showProposalTo(viewer, step);
  return {
    // Once a step is made, what may be seen of its proposal replaces what was planned. A customer keeps what they read.
    ...(step && viewer.kind !== 'customer' ? undefined : asPlanned),
    ...asMade,
    index,
    action: planned?.action ?? plan.facts.plan?.actions[index] ?? null,
    args: asMade?.args ?? (planned ? shownArgsOf(planned) : null),
    id: step?.id,
    status,
    final: status !== 'planned' && (status === 'skipped' || isFinal(status)),
    outcome: outcomeOf(known ?? 'proposed'),
    references: planned?.references?.map(({ arg, step: from, path }) => ({ arg, step: from, path })),
    unseen: viewer.kind === 'staff' ? planned?.unseen : undefined,
    after: planned && stepsWritingBefore(plannedSteps, index),
    undo: undo
      ? { id: undo.id, status: undo.status, final: isFinal(undo.status), outcome: outcomeOf(undo.status) }
      : progressOf(plan).skippedUndos.includes(index)
        ? { status: 'not_undoable', final: true, outcome: 'none' as const }
        : undefined,
  };
}

/** `viewerFor` gives the viewer of one action, since each exposes its own fields. Undefined as for `showProposalTo`. */
export function showPlanTo(viewerFor: (action: string | null) => Viewer, run: PlanRun) {
  const { plan } = run;
  const shown = showProposalTo(viewerFor(null), plan);
  if (!shown) return undefined;
  const { action, args, performedBy, target, effect, connection, attempts, ...head } = shown;
  return {
    ...head,
    ...standingOfPlan(run),
    onFailure: plan.details?.review.plan?.onFailure,
    failedStep: plan.explanation?.failedStep,
    steps: (plan.facts.plan?.actions ?? []).map((name, index) => showStep(viewerFor(name), run, index)),
  };
}

export type ShownPlan = NonNullable<ReturnType<typeof showPlanTo>>;
