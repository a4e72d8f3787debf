import { describeImpact, fail, ok } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { readActivations, type Activation } from '@countersign/log';
import * as z from 'zod';
import { maySeeActivations, ROLE_REQUIRED } from '../../activations/access.ts';
import { cursorSchema } from '../../activations/routes.ts';
import { joined, live, markup, type Content } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { badge, emptyState, heading } from '../parts/blocks.ts';
import { pager } from '../parts/listing.ts';
import { beginningOf, counted, time } from '../parts/text.ts';
import { activationPath, reasonOf, whatWasSilenced, whoActivated } from './parts.ts';

const PAGE_SIZE = 20;
const MAX_PATH_LENGTH = 60;

function whatChanged({ record, data }: Activation): Content {
  if (!record?.described) return data.origin && 'Its record is damaged.';
  const { baseline, changeCount, firstPaths = [] } = record.described;
  if (baseline === 'none') return 'The first configuration.';
  if (baseline === 'unkept') return 'The log has no text of the one before to compare it with.';
  if (changeCount === 0) return 'Only the order of entries changed.';
  const more = changeCount - firstPaths.length;
  const paths = firstPaths.map((path) => markup`<code>${beginningOf(path, MAX_PATH_LENGTH)}</code>`);
  return ['Changed ', joined(paths), more > 0 && ` and ${counted(more, 'more entry', 'more entries')}`, '.'];
}

function row(activation: Activation, isActive: boolean): Content {
  const { number, timeMs, record } = activation;
  const reason = reasonOf(activation);
  const silenced = whatWasSilenced(activation);
  const lines = [
    whoActivated(activation),
    whatChanged(activation),
    silenced,
    record?.impact && describeImpact(record.impact),
  ];
  return markup`<li><div class="what"><a id="open-activation-${number}" class="title" href="${activationPath(number)}">Activation ${number}${reason !== undefined && [': ', beginningOf(reason, 120)]}</a>
    ${lines.map((line) => line && markup`<div class="quiet">${line}</div>`)}</div>
    <div class="state">${isActive && badge('active', 'good')} ${silenced && badge('silenced a channel', 'bad')}</div><div class="when">${time(timeMs)}</div></li>`;
}

export const activationsPage: PageMaker = async (visit) => {
  if (!maySeeActivations(visit.principal)) return fail({ ...ROLE_REQUIRED, code: 'forbidden' });
  const { cursor } = parseInput('filter', z.object({ cursor: cursorSchema }), visit.query);
  const { items, next } = await readActivations(visit.context.reader, {
    from: Number(cursor ?? Infinity),
    limit: PAGE_SIZE,
  });
  const rows = items.map((item, index) => row(item, index === 0 && cursor === undefined));
  const title = 'Changes of configuration';
  return ok({
    title,
    content: [
      heading(title),
      live('activations', [
        rows.length > 0
          ? markup`<div class="card"><ul class="rows">${rows}</ul></div>`
          : emptyState('There are no older ones', 'This is where the record begins.'),
        pager(visit, { cursor }, { items: [], untrusted: [], next: next?.toString() ?? null }),
      ]),
    ],
  });
};
