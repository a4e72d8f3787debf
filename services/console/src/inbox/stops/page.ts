import { fail, ok, STOPS } from '@countersign/core';
import { parseInput } from '@countersign/http';
import * as z from 'zod';
import { live, type Content } from '../markup.ts';
import type { PageMaker } from '../page.ts';
import { heading, tabs } from '../parts/blocks.ts';
import { STOPS_PATH, withQuery } from '../paths.ts';
import { activeList } from './active.ts';
import { historyList } from './history.ts';
import { describeOneStop, findStop } from './one-stop.ts';

const place = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a whole number.')
  .transform(Number)
  .optional();

const querySchema = z.object({
  show: z.enum(['lifted', 'drills']).optional(),
  cursor: place,
  stop: z.string().optional(),
  lifting: place,
  started: place,
  evidence: place,
  replayed: z.string().optional(),
});

const TABS = [
  ['Active', undefined],
  ['Lifted', 'lifted'],
  ['Drills', 'drills'],
] as const;

/** All of these are one path, which is served even while this instance's configuration is not the active one. */
export const stopsPage: PageMaker = async (visit) => {
  const query = parseInput('filter', querySchema, visit.query);
  const stops = await visit.context.reader.load(STOPS);
  const links = tabs(
    'Which stops',
    TABS.map(([label, show]) => [label, withQuery(STOPS_PATH, { show }), !query.stop && show === query.show]),
  );
  const page = (title: string, content: Content) =>
    ok({ title, content: [heading(title, links), live('stops', content)] });

  if (query.stop) {
    const stop = await findStop(visit, stops, query);
    return stop
      ? page('A stop', await describeOneStop(visit, stops, stop, query))
      : fail({
          code: 'not_found',
          message: 'There is no such stop. If it was lifted long ago, look for it under Stops, in “Lifted”.',
        });
  }
  const { show, cursor } = query;
  return page(
    'Stops',
    await (show ? historyList(visit, stops, show, cursor) : activeList(visit, stops, cursor)),
  );
};
