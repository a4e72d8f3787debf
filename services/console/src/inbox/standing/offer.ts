import {
  describeCoverage,
  describeDuration,
  durationOf,
  mustSign,
  narrowestOf,
  writeOf,
  type OfferingRequirement,
  type Proposal,
} from '@countersign/core';
import { MAX_CONDITION_LENGTH } from '@countersign/http';
import { openOffersTo } from '@countersign/rules';
import { markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { disclosure } from '../parts/forms.ts';
import { counted, folded, visible } from '../parts/text.ts';

const HOUR_MS = 3_600_000;
const CHOICES_MS = [HOUR_MS / 4, HOUR_MS, 4 * HOUR_MS, 8 * HOUR_MS, 24 * HOUR_MS, 7 * 24 * HOUR_MS];
/** Suggested where any arguments would do, since the rule has not said what is safe to repeat. */
const CAUTIOUS = { forMs: HOUR_MS, uses: 20 };

interface Suggestion {
  readonly forMs: number;
  readonly uses: number | undefined;
}

/** The controls have no names, so that they are sent only by the button that is theirs. */
function boundsFields(offers: readonly OfferingRequirement[], { forMs, uses }: Suggestion): Content {
  const { maxMs, maxUses } = narrowestOf(offers);
  const options = [...CHOICES_MS.filter((ms) => ms < maxMs), maxMs].map(
    (ms) =>
      markup`<option value="${durationOf(ms)}" ${ms === forMs && 'selected'}>${describeDuration(ms)}</option>`,
  );
  return markup`<fieldset><legend class="unseen">How long and how often</legend>
    <label>For <select id="standing-for" data-field="standing.for">${options}</select></label>
    <label>At most this often <input id="standing-uses" data-field="standing.uses" inputmode="numeric" value="${uses}" placeholder="${maxUses ?? 'No limit'}" data-max="${maxUses}"></label></fieldset>`;
}

const narrowingFields = markup`<label>On these targets instead, one to a line <textarea id="standing-targets" data-field="standing.targets" rows="1" spellcheck="false" autocapitalize="off"></textarea></label>
  <label>Only if this expression holds <input id="standing-when" data-field="standing.when" maxlength="${MAX_CONDITION_LENGTH}" spellcheck="false" autocapitalize="off"></label>`;

function caveats(proposal: Proposal, offers: readonly OfferingRequirement[]): Content {
  const quorum = Math.max(...offers.map((offer) => offer.quorum));
  const isPartial = proposal.requirements.some(({ standing }) => !standing);
  return [
    quorum > 1 && ` It counts only if ${quorum} people give it, and the narrower terms hold.`,
    isPartial && ' One just like this would still ask, since not all that asks about it offers this.',
  ];
}

const hasContext = ({ details }: Proposal) => Object.keys(details?.review.context ?? {}).length > 0;

/** The script keeps the marked parts in step with the fields. */
function coverage(proposal: Proposal, offers: readonly OfferingRequirement[], { forMs, uses }: Suggestion) {
  const who = hasContext(proposal) && ' in this same context';
  const times = uses === undefined ? 'any number of times' : `up to ${counted(uses, 'time')}`;
  return markup`<p id="standing-covers">For <span data-term="for">${describeDuration(forMs)}</span> and <span data-term="uses">${times}</span>,
    ${proposal.facts.agent}${who} will not have to ask for <b>${visible(describeCoverage(writeOf(proposal), offers, [{}]))}</b>.<b data-term="more"></b>${caveats(proposal, offers)}</p>`;
}

/** Goes in the form that approves. Where the rule says what "the same again" means, it takes one press. */
export function standingOffer({ configuration, principal: { voter } }: Visit, proposal: Proposal): Content {
  const offers = openOffersTo(configuration, voter, proposal);
  if (offers.length === 0) return undefined;
  const { maxMs, maxUses } = narrowestOf(offers);
  const button = (words: string) =>
    markup`<button id="approve-standing" data-proposal="${proposal.id}" aria-describedby="standing-covers">${words}${mustSign(voter, proposal) && ', with passkey'}</button>`;
  if (offers.every(({ standing }) => standing.covers !== undefined)) {
    const all = { forMs: maxMs, uses: maxUses };
    const words = `Allow ${describeCoverage(writeOf(proposal), offers, [{}])} ${hasContext(proposal) ? 'for this task' : 'again'}`;
    return markup`<div class="standing-offer">${button(words)}${coverage(proposal, offers, all)}
      ${folded('Change the terms', markup`<div class="standing-offer">${boundsFields(offers, all)}${narrowingFields}</div>`)}</div>`;
  }
  const some = { forMs: Math.min(CAUTIOUS.forMs, maxMs), uses: Math.min(CAUTIOUS.uses, maxUses ?? Infinity) };
  return disclosure(
    'standing',
    'This and the same again…',
    markup`<div class="standing-offer">${boundsFields(offers, some)}
      ${folded('Other targets, or a condition', markup`<div class="standing-offer">${narrowingFields}</div>`)}
      ${coverage(proposal, offers, some)}${button('Allow this and the same again')}</div>`,
  );
}
