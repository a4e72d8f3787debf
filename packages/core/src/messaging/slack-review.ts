// A vote is for all that its digest covers, so Slack shows either the whole review or none of it.
import { AGENT_PERFORMS } from '../execution/performer.ts';
import type { Proposal } from '../operation/proposal.ts';
import { digestOf, type PartialReview } from '../operation/review.ts';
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
];

/** Empty arguments are shown, since they are what is asked for. */
const saysNothing = (name: string, value: unknown) =>
  value === undefined ||
  value === null ||
  (name !== 'args' && typeof value === 'object' && Object.values(value).every((part) => part === null));

/** As JSON, so that no value can pose as the next field. */
function sectionsOf(review: PartialReview): string[] {
  const { agent, action } = review;
  const fields: Record<string, unknown> = { ...review, owner: agent.owner, onBehalfOf: agent.onBehalfOf };
  const names = new Set([...Object.keys(LABELS), ...Object.keys(fields)]);
  return [
    ...(action?.performedBy === 'agent' ? [`${AGENT_PERFORMS.title}. ${AGENT_PERFORMS.brief}`] : []),
    ...[...names]
      .filter((name) => !UNLISTED.includes(name) && !saysNothing(name, fields[name]))
      .map((name) => `${LABELS[name] ?? name}: ${JSON.stringify(fields[name], null, 2)}`),
  ];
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
  if (review.diff) return fail('it has a diff');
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
