// A vote is for all that its digest covers, so Slack shows either the whole review or none of it.
import { AGENT_PERFORMS } from '../execution/performer.ts';
import type { Proposal } from '../operation/proposal.ts';
import { digestOf, type PartialReview, type PlannedStep } from '../operation/review.ts';
import { stepsWritingBefore } from '../plans/plan.ts';
import { standInFor } from '../plans/references.ts';
import { fail, ok, type Result } from '../result.ts';
import { foreignLettersIn } from '../values/foreign-letters.ts';
import { HIDDEN_CHARACTER } from '../values/hidden-characters.ts';
import { weightOf } from '../values/weight.ts';

/** Slack takes 3,000 characters in a section and 50 blocks in a message. The rest of the message needs a few of those. */
const MAX_SECTION_BYTES = 3000;
const MAX_SECTIONS = 40;
/** Slack states no limit for a whole message, but has refused some of about 11,000 characters. */
const MAX_BYTES = 8000;
/** Far more than any review that fits, so that a large one is turned away before it is laid out. */
const MAX_WEIGHT = 256 * 1024;

const TOO_LARGE = 'it is too large';

/** In the order in which they are shown. A field that is not named here is shown under its own name. */
const LABELS: Readonly<Record<string, string>> = {
  summary: 'Summary (quotes the agent and the target)',
  targets: 'Targets',
  args: 'Arguments (from the agent)',
  request: "Exact request (holds the agent's values)",
  observed: 'Observed state (from the target)',
  mayMove: 'May change before the write, if the checks and rules still hold',
  unseen: 'Not read or checked until the earlier result is known',
  overBudget: 'Over the budget of',
  version: 'Version',
  observedFrom: 'How it was read',
  boundContent: 'Bound by hash, being too large or secret',
  source: "Source (the agent's claim)",
  context: 'Context',
  owner: 'Agent owned by',
  onBehalfOf: 'Acting for',
  editors: 'Edited or asked for by',
  undoes: 'Undoes',
  recovery: 'If it goes wrong',
};

/** Hashes of settings, and what the message says in other words. */
const UNLISTED = [
  'proposalId',
  'agent',
  'action',
  'conditional',
  'keptRequirements',
  'boundSettings',
  'reconcilesAt',
  'plan',
];

const SHARED_WITH_PLAN = ['source', 'context', 'owner', 'onBehalfOf'];

const ON_FAILURE = {
  stop: 'The steps run in order. If one fails, the plan stops there.',
  undo: 'The steps run in order. If one fails, the plan stops and proposes undoing those that ran.',
};

/** Empty arguments are shown, since they are what is asked for. */
const saysNothing = (name: string, value: unknown) =>
  value === undefined ||
  value === null ||
  (name !== 'args' && typeof value === 'object' && Object.values(value).every((part) => part === null));

function fieldsOf(review: PartialReview): Record<string, unknown> {
  const { agent, overBudget } = review;
  const { owner, onBehalfOf } = agent;
  return { ...review, owner, onBehalfOf, overBudget: overBudget?.map(({ rule }) => rule) };
}

/** As JSON, so that no value can pose as the next field. */
function linesOf(fields: Record<string, unknown>): string[] {
  return [...new Set([...Object.keys(LABELS), ...Object.keys(fields)])]
    .filter((name) => !UNLISTED.includes(name) && !saysNothing(name, fields[name]))
    .map((name) => `${LABELS[name] ?? name}: ${JSON.stringify(fields[name], null, 2)}`);
}

/** One section, without what the step has in common with its plan. */
function sectionOfStep(plan: PartialReview, steps: readonly PlannedStep[], index: number): string {
  const { action, review, references = [], unseen } = steps[index] as PlannedStep;
  const { effect, connection, environment } = review.action ?? {};
  const common = fieldsOf(plan);
  const own = Object.entries(fieldsOf(review)).filter(
    ([name, value]) =>
      !SHARED_WITH_PLAN.includes(name) || JSON.stringify(value) !== JSON.stringify(common[name]),
  );
  return [
    `Step ${index + 1} of ${steps.length}: ${[action, effect, connection, environment].filter(Boolean).join(', ')}`,
    ...references.map(
      (reference) =>
        `${standInFor(reference)} stands for ${reference.path} in the result of step ${reference.step + 1}, which is not known yet.`,
    ),
    ...stepsWritingBefore(steps, index).map(
      (earlier) => `The state is as it is now. Step ${earlier + 1} changes it first.`,
    ),
    ...linesOf({ ...Object.fromEntries(own), unseen }),
  ].join('\n');
}

function sectionsOf(review: PartialReview): string[] {
  const { action, plan } = review;
  if (plan) {
    return [
      ...linesOf({ ...fieldsOf(review), args: undefined, targets: undefined }),
      ON_FAILURE[plan.onFailure],
      ...plan.steps.map((_, index) => sectionOfStep(review, plan.steps, index)),
    ];
  }
  const warnings =
    action?.performedBy === 'agent' ? [`${AGENT_PERFORMS.title}. ${AGENT_PERFORMS.brief}`] : [];
  return [...warnings, ...linesOf(fieldsOf(review))];
}

/** JSON spells out line breaks and tabs, which readers know. It would also disguise other control characters. */
const hasHiddenCharacters = (json: string) =>
  json.replaceAll('\n', '').search(HIDDEN_CHARACTER) >= 0 || /\\[ubf]/.test(json.replaceAll('\\\\', ''));

function reasonNotToShow(sections: readonly string[]): string | undefined {
  const sizes = sections.map((section) => Buffer.byteLength(section));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total > MAX_BYTES || sizes.length > MAX_SECTIONS || Math.max(...sizes) > MAX_SECTION_BYTES)
    return TOO_LARGE;
  const text = sections.join('\n');
  if (hasHiddenCharacters(text)) return 'it holds hidden characters';
  if (!foreignLettersIn(text).next().done) return 'it holds letters that pass for others';
  return /&(amp|lt|gt);/.test(text) ? 'it holds text that Slack may show as other characters' : undefined;
}

/** The sections of plain text that show a review whole. Fails with why Slack cannot, in words that quote nothing. */
export function slackReviewOf({ details, facts }: Proposal): Result<string[], string> {
  if (!details) return fail('its details were erased');
  const { nonce, review } = details;
  if (review.diff ?? review.plan?.steps.some((step) => step.review.diff)) return fail('it has a diff');
  // A review that lacks its large parts has another digest.
  if (weightOf(review) > MAX_WEIGHT || digestOf(nonce, review) !== facts.digest) return fail(TOO_LARGE);
  const sections = sectionsOf(review);
  const reason = reasonNotToShow(sections);
  return reason ? fail(reason) : ok(sections);
}

/** The ids in a message's blocks, by which a press is understood. */
export const SLACK_BALLOT = { approve: 'approve', reject: 'reject', note: 'note' } as const;

export const slackButtonValueOf = ({ id, facts }: Proposal): string => `${id} ${facts.digest}`;

export function readSlackButtonValue(value: string): { proposalId: string; digest: string } {
  const [proposalId = '', digest = ''] = value.split(' ');
  return { proposalId, digest };
}
