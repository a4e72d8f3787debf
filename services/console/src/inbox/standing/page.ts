import { activeStanding, viewStanding } from '@countersign/containment';
import {
  anyRuleOffersStanding,
  ifDamaged,
  mayEndStanding,
  ok,
  shownNameOf,
  standingExpiryOf,
  type StandingState,
} from '@countersign/core';
import { loadBystander } from '@countersign/log';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker, Visit } from '../page.ts';
import { emptyState, heading, untrustedLabel } from '../parts/blocks.ts';
import { apiForm } from '../parts/forms.ts';
import { statusBadge } from '../parts/status.ts';
import { beginningOf, code, counted, folded, time, visible } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';

/** The command line and the API list them all. */
export const MAX_STANDING_SHOWN = 99;
const MAX_DESCRIBED_USES = 5;

/** At most one more than are shown. */
async function firstActive({ context, configuration, principal }: Visit): Promise<StandingState[]> {
  const found: StandingState[] = [];
  for await (const state of activeStanding(context, configuration, principal.voter))
    if (found.push(state) > MAX_STANDING_SHOWN) break;
  return found;
}

/** For the navigation, which damage to their stream must not take from every page. Undefined if no rule offers any. */
export async function countStanding(visit: Visit): Promise<number | undefined> {
  if (!anyRuleOffersStanding(visit.configuration.document.policy)) return undefined;
  return (await firstActive(visit).catch(ifDamaged(() => []))).length;
}

async function describeUse({ context }: Visit, id: string): Promise<Content> {
  const { proposal } = await loadBystander(context.reader, id, context.watcher);
  const title = beginningOf(proposal?.details?.review.summary ?? id, 120);
  return markup`<li><a href="${reviewPath(id)}">${title}</a> ${proposal && [statusBadge(proposal), ' ', time(proposal.proposedAtMs, 'age')]}</li>`;
}

async function writesThatUsed(visit: Visit, usedBy: readonly string[]): Promise<Content> {
  if (usedBy.length === 0) return undefined;
  const latest = await Promise.all(usedBy.slice(0, MAX_DESCRIBED_USES).map((id) => describeUse(visit, id)));
  const earlier = usedBy
    .slice(MAX_DESCRIBED_USES)
    .map((id) => markup`<li><a href="${reviewPath(id)}">${code(id)}</a></li>`);
  return [
    markup`<h3>Used by</h3><ul class="plain spaced">${latest}</ul>`,
    earlier.length > 0 &&
      folded(
        `${counted(earlier.length, 'write')} before these`,
        markup`<ul class="plain spaced">${earlier}</ul>`,
      ),
  ];
}

async function standingCard(visit: Visit, state: StandingState): Promise<Content> {
  const view = viewStanding(visit.configuration, state);
  const { id, agent, action, onBehalfOf, context, used, usesLeft } = view;
  const details = facts({
    Covers: markup`<b>${beginningOf(view.covers, 2000)}</b>`,
    Context: Object.keys(context).length > 0 && markup`<code>${beginningOf(JSON.stringify(context))}</code>`,
    For: onBehalfOf !== null && beginningOf(onBehalfOf),
    'Given on': markup`<a href="${reviewPath(view.proposalId)}">${beginningOf(view.summary || view.proposalId)}</a>`,
    'Given by': [
      joined(
        view.givenBy.map((name) => visible(shownNameOf(name, state.origin))),
        ' and ',
      ),
      ', under ',
      joined(view.rules.map(code)),
    ],
    Uses: `${used.toLocaleString('en')} so far, ${usesLeft === null ? 'with no limit but time' : `${usesLeft.toLocaleString('en')} left`}`,
  });
  const end =
    mayEndStanding(visit.principal.voter, state.origin) &&
    apiForm(
      { id: `end-${id}`, path: `/v1/standing/${id}`, method: 'DELETE' },
      markup`<button>End now</button>`,
    );
  return markup`<section class="card standing-card" id="${id}"><header><h2>${agent} · ${action}</h2>${time(standingExpiryOf(state), 'left')}</header>
    <div class="body">${details}${end}${await writesThatUsed(visit, view.usedBy)}</div></section>`;
}

export const standingPage: PageMaker = async (visit) => {
  const active = await firstActive(visit);
  const cards = await Promise.all(
    active.slice(0, MAX_STANDING_SHOWN).map((state) => standingCard(visit, state)),
  );
  const more =
    active.length > MAX_STANDING_SHOWN &&
    markup`<p class="footnote">More are active. List them all with ${code('countersign standing')}.</p>`;
  const none = emptyState(
    'No standing approval is active',
    'Where a rule offers it, you can approve a proposal and the same again for a while.',
  );
  const title = 'Standing approvals';
  const label = cards.length > 0 && untrustedLabel('summaries quote agents and targets');
  return ok({
    title,
    content: live('standing', [heading(title, label), cards.length > 0 ? [cards, more] : none]),
  });
};
