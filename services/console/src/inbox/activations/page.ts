import { describeActivator, describeImpact, fail, ok } from '@countersign/core';
import type { Impact, PartChange } from '@countersign/core';
import { loadActivation, loadChanges, readActivations, type Activation } from '@countersign/log';
import { pace } from '@countersign/process';
import {
  ACTIVATION_NUMBER,
  maySeeActivations,
  NO_SUCH_ACTIVATION,
  ROLE_REQUIRED,
} from '../../activations/access.ts';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { badge, card, heading, notice } from '../parts/blocks.ts';
import { showBlocks } from '../parts/diff-lines.ts';
import { code, counted, folded, time, visible, wholeText } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';
import { quiet, reasonOf, whatWasSilenced, whoActivated } from './parts.ts';

const OPEN_EXAMPLES = 10;
const TONES = { added: 'good', removed: 'bad', changed: 'plain' } as const;

function whoAndWhy(activation: Activation): Content {
  const { timeMs, data, record } = activation;
  const [reason, explained] = [reasonOf(activation), record?.explained];
  const added =
    explained &&
    markup`<p class="quiet">Added afterwards, on ${time(explained.timeMs)}, ${visible(describeActivator(explained.by, 'activate'))}.</p>`;
  return facts({
    When: time(timeMs),
    Who: whoActivated(activation),
    Account: data.origin && [
      code(data.origin.by.account),
      ' ',
      quiet('ran the process that held the admin key.'),
    ],
    Why: record && (reason === undefined ? quiet('No reason was given.') : [wholeText(reason), added]),
    Hash: code(data.configurationHash),
  });
}

function describeRuling({ decision, code: cause, asks = [], rules = [] }: Impact['examples'][number]['was']) {
  const what = { allow: 'allowed', deny: 'denied', ask: `put to ${asks.join(' and ')}` }[decision];
  const grounds = rules.length > 0 ? rules.join(', ') : cause;
  return [markup`<strong>${visible(what)}</strong>`, grounds && [' (', code(grounds), ')']];
}

const exampleRows = (examples: Impact['examples']) =>
  markup`<ul class="rows">${examples.map(
    ({ id, time: iso, agent, action, was, would }) =>
      markup`<li><div class="what"><a id="open-${id}" class="title" href="${reviewPath(id)}">${action ?? 'An unknown action'} by ${agent}</a>
        <div>Was ${describeRuling(was)}. Would be ${describeRuling(would)}.</div></div><div class="when">${time(Date.parse(iso))}</div></li>`,
  )}</ul>`;

function pastDecisions(impact: Impact | undefined): Content {
  if (!impact)
    return markup`<p class="quiet">This is worked out within seconds of the activation, unless the process ends first. <code>countersign audit simulate</code> works it out at any time.</p>`;
  const { period, isWholeLog, changed, examples } = impact;
  const [open, rest] = [examples.slice(0, OPEN_EXAMPLES), examples.slice(OPEN_EXAMPLES)];
  const reach =
    period &&
    markup`It looked at ${isWholeLog ? 'the whole log' : 'only a part of the log'}, from ${time(period.sinceMs)} to ${time(period.untilMs)}.`;
  const more = [
    changed > examples.length && `The newest ${examples.length} are listed.`,
    (!isWholeLog || changed > examples.length) &&
      markup`<code>countersign audit simulate</code> lists them all.`,
  ];
  return [
    markup`<p><strong>${describeImpact(impact)}</strong></p><p class="quiet">${joined([reach, ...more], ' ')}</p>`,
    open.length > 0 &&
      markup`<div class="past-decisions">${exampleRows(open)}${rest.length > 0 && folded(counted(rest.length, 'more decision'), exampleRows(rest))}</div>`,
  ];
}

function showChange({ path, kind, hunks }: PartChange): Content {
  const lines = hunks
    ? markup`<div class="diff">${joined(hunks.map(showBlocks), '⋯')}</div>`
    : markup`<p class="quiet">There is no room to show it here.</p>`;
  return markup`<section class="part-change"><h3>${code(path)} ${badge(kind, TONES[kind])}</h3>${lines}</section>`;
}

async function difference(
  { record }: Activation,
  changes: readonly PartChange[] | undefined,
): Promise<Content> {
  if (!record?.described || !changes)
    return notice('bad', 'The text of this configuration cannot be shown.', 'Its record does not verify.');
  const { baseline, changeCount } = record.described;
  const shown: Content[] = [];
  for (const change of changes) {
    shown.push(showChange(change));
    await pace();
  }
  const unshown = changeCount - changes.filter(({ hunks }) => hunks).length;
  const opening = {
    none: 'This is the first configuration, so all of it is new.',
    unkept: 'The log has no text of the configuration before, so all of this one is shown as added.',
    previous:
      changeCount === 0
        ? 'Only the order of entries changed.'
        : `${counted(changeCount, 'entry differs', 'entries differ')} from the configuration before.`,
  }[baseline];
  return [
    markup`<p>${opening} ${quiet('Comments are left out, and a mark stands for what may be a secret.')}</p>`,
    unshown > 0 &&
      notice(
        'warning',
        `${counted(unshown, 'entry is', 'entries are')} not shown.`,
        'There is too much for one page. Compare the two files, or their text in an export of the log.',
      ),
    shown,
  ];
}

export const activationPage: PageMaker = async ({ context: { reader }, principal, id }) => {
  if (!maySeeActivations(principal)) return fail({ ...ROLE_REQUIRED, code: 'forbidden' });
  const activation = ACTIVATION_NUMBER.test(id) ? await loadActivation(reader, Number(id)) : undefined;
  if (!activation) return fail(NO_SUCH_ACTIVATION);
  const { number, data, record } = activation;
  const isActive = (await readActivations(reader, { limit: 1 })).items[0]?.number === number;
  const hasPast = record !== undefined && record.described?.baseline !== 'none';
  const silenced = whatWasSilenced(activation);
  const title = `Activation ${number}`;
  return ok({
    title,
    content: [
      live('activation', [
        heading(title, isActive ? badge('active', 'good') : badge('replaced')),
        silenced && notice('warning', 'Operators may not have heard of this change.', silenced),
        card('Who and why', whoAndWhy(activation)),
        hasPast && card('Past decisions that it would change', pastDecisions(record.impact)),
      ]),
      data.origin &&
        card('What changed', await difference(activation, await loadChanges(reader, activation))),
    ],
  });
};
