import { activeStops, STOPS, widestFirst } from '@countersign/core';
import { maySeeActivations } from '../activations/access.ts';
import { ACTIVATIONS_PATH } from './activations/parts.ts';
import { live, markup, type Content } from './markup.ts';
import { isOperator, type Page, type Visit } from './page.ts';
import { askingVisitor } from './parts/asking.ts';
import { apiForm } from './parts/forms.ts';
import { visible } from './parts/text.ts';
import { QUEUE_PATH, SIGN_IN_PATH, STANDING_PATH, STOPS_PATH } from './paths.ts';
import { countStanding, MAX_STANDING_SHOWN } from './standing/page.ts';
import { stopBanner } from './stops/banner.ts';
import { stopDialog } from './stops/dialog.ts';

const brand = markup`<a class="brand" href="${QUEUE_PATH}"><img src="/inbox/assets/icon.svg" alt="" width="20" height="20"><span>Countersign</span></a>`;

const documentOf = (title: string, body: Content) =>
  markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Countersign</title><link rel="icon" href="/inbox/assets/icon.svg">
<link rel="stylesheet" href="/inbox/assets/inbox.css"><script type="module" src="/inbox/assets/inbox.js"></script></head>
<body><noscript><p class="banner">The inbox needs JavaScript.</p></noscript>${body}</body></html>`.html;

/** Where the script tells of presses that were not recorded, and shows text whose form has gone. */
const UNSENT = markup`<div id="unsent"></div>`;
const STOP_BUTTON = markup`<button id="open-stop" class="stop">Stop writes</button>`;

const sessionAttributes = ({ principal }: Visit, csrfToken: string) =>
  markup`data-csrf="${csrfToken}" data-person="${principal.name}"`;

const bareCard = ({ title, content }: Page) =>
  markup`${UNSENT}<div class="card"><div class="body"><h1>${title}</h1>${content}</div></div>`;

/** For someone who is not signed in, and for failures, when nothing more may be readable. */
export const barePage = (page: Page): string =>
  documentOf(page.title, markup`<main class="bare">${brand}${bareCard(page)}</main>`);

/** A bare page from which an operator can still stop writes. */
export const barePageWithStop = (visit: Visit, page: Page, csrfToken: string): string =>
  documentOf(
    page.title,
    markup`<main id="main" class="bare" ${sessionAttributes(visit, csrfToken)}><div class="heading">${brand}${STOP_BUTTON}</div>${bareCard(page)}</main>${stopDialog(visit)}`,
  );

/** Standing approvals need nobody's attention, so their count is quiet. */
function countBadge(href: string, count: number): Content {
  if (count === 0) return undefined;
  return href === STANDING_PATH
    ? markup` <span class="count quiet">${count > MAX_STANDING_SHOWN ? `${MAX_STANDING_SHOWN}+` : count}</span>`
    : markup` <span class="count">${count.toLocaleString('en')}</span>`;
}

async function navigation(visit: Visit, stopCount: number): Promise<Content> {
  const { context, path } = visit;
  const { search } = context;
  const places: [label: string, href: string, count: number][] = [
    ['Queue', QUEUE_PATH, await search.count(await askingVisitor(visit))],
    ['Unknown', '/inbox/unknown', await search.count({ statuses: ['unknown'] })],
    ['History', '/inbox/history', 0],
    ['Stops', STOPS_PATH, stopCount],
    ['Overview', '/inbox/overview', 0],
  ];
  const standingCount = await countStanding(visit);
  if (standingCount !== undefined) places.push(['Standing', STANDING_PATH, standingCount]);
  if (maySeeActivations(visit.principal)) places.push(['Changes', ACTIVATIONS_PATH, 0]);
  return places.map(
    ([label, href, count]) =>
      markup`<a id="go-${label}" href="${href}" aria-current="${href === path ? 'page' : 'false'}">${label}${countBadge(href, count)}</a>`,
  );
}

const INCOMPLETE_BANNER = markup`<section class="banner" aria-label="Incomplete lists"><p><strong>Lists and counts may be incomplete.</strong> The index has not read the whole log yet.</p></section>`;

interface PageState {
  readonly csrfToken: string;
  /** A hash of the log's last position before the page was made. */
  readonly version: string;
  /** Whether the search index held the whole log before the page was made. */
  readonly wasComplete: boolean;
}

export async function fullPage(
  visit: Visit,
  { title, content }: Page,
  { csrfToken, version, wasComplete }: PageState,
): Promise<string> {
  const { context, principal } = visit;
  const stops = activeStops(await context.reader.load(STOPS));
  const signOut = apiForm(
    { id: 'sign-out', path: '/inbox/sign-out', then: SIGN_IN_PATH },
    markup`<button class="link">Sign out</button>`,
  );
  return documentOf(
    title,
    markup`<header class="top"><a class="skip" href="#main">Skip to content</a>${brand}<nav aria-label="Main">${live('navigation', await navigation(visit, widestFirst(stops).length))}</nav>
      <div class="person"><span title="Roles: ${principal.voter.roles.join(', ') || 'none'}">${visible(principal.name)}</span>${signOut}</div>
      ${isOperator(visit) && STOP_BUTTON}</header>
    ${live('banner', [stopBanner(stops), !(wasComplete && context.search.isComplete()) && INCOMPLETE_BANNER])}
    <main id="main" tabindex="-1" ${sessionAttributes(visit, csrfToken)} data-version="${version}" data-now="${context.world.nowMs()}">
      <p id="offline" class="notice warning" role="alert" hidden><strong>Countersign is not answering.</strong> This page may be out of date, and will catch up by itself.</p>
      ${UNSENT}${content}<p id="announcer" class="unseen" role="status"></p></main>${isOperator(visit) && stopDialog(visit)}`,
  );
}
