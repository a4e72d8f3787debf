import { loadGrounds } from '@countersign/containment';
import { activeStops, ok, STOPS, type Stop, type StopScope } from '@countersign/core';
import { writersOf } from '@countersign/rules';
import { joined, live, markup, type Content } from '../markup.ts';
import { isOperator, type PageMaker, type Visit } from '../page.ts';
import { badge, card, emptyState, heading } from '../parts/blocks.ts';
import { apiForm, disclosure, reasonField, select } from '../parts/forms.ts';
import { code, counted, folded, time, visible, wholeText } from '../parts/text.ts';
import { facts } from '../parts/values.ts';
import { reviewPath, STOPS_PATH, withQuery } from '../paths.ts';

const MAX_LIFTED_SHOWN = 20;

export function describeScope({ exact, ...scope }: StopScope): Content {
  const label = (field: string) => (field === 'target' && exact ? 'the one target' : field);
  const parts = Object.entries<string>(scope).map(([field, value]) => [label(field), ' ', code(value)]);
  return parts.length === 0 ? 'All writes' : ['Writes with ', joined(parts, ' and ')];
}

export function stopDialog({ configuration }: Visit): Content {
  const writers = writersOf(configuration);
  const choices = (field: 'agent' | 'action' | 'connection') => [
    ...new Set(writers.flatMap((writer) => writer[field] ?? [])),
  ];
  const fields = markup`<p>No write that this covers will start, even one that is approved. Reads and proposals go on.
      Leave the fields as they are to stop everything.</p>
    <fieldset name="scope" aria-label="What to stop">
      ${select('agent', 'Agent', choices('agent'))}
      ${select('action', 'Action', choices('action'))}
      ${select('connection', 'Connection', choices('connection'))}
      <label>Target <input name="target" placeholder="Any, or a pattern"></label>
      <label>Task <input name="task" placeholder="Any, or the id of a handoff"></label>
    </fieldset>
    ${reasonField('stop-reason', 'Why are you stopping?')}
    <div class="buttons"><button type="button" id="close-stop">Cancel</button><button class="danger">Stop now</button></div>`;
  return markup`<dialog id="stop-dialog" aria-labelledby="stop-title"><h2 id="stop-title">Stop writes</h2>
    ${apiForm({ id: 'stop', path: '/v1/stops', then: STOPS_PATH }, fields)}</dialog>`;
}

function resumeForm({ stopId }: Stop): Content {
  const form = apiForm(
    { id: `lift-${stopId}`, path: `/v1/stops/${stopId}`, method: 'DELETE' },
    markup`<p>New approvals will run again. Nothing that was approved before or during this stop will.</p>
      <button class="primary">Lift this stop</button>`,
  );
  return disclosure(`resume-${stopId}`, 'Resume…', form);
}

function describeStop(visit: Visit, stop: Stop): Content {
  const { stopId, scope, reason, by, trigger, evidence, setAtMs, lifted } = stop;
  const links = [...new Set(evidence)].map(
    (id) => markup`<li><a href="${reviewPath(id)}">${code(id)}</a></li>`,
  );
  const { agent, action, target } = scope;
  const sent = (status: string) => withQuery('/inbox/history', { agent, action, target, status });
  const details = facts({
    Covers: describeScope(scope),
    Reason: reason && wholeText(reason),
    Set: [time(setAtMs), ' by ', by === null ? 'Countersign' : visible(by)],
    Trigger: trigger && code(trigger),
    Evidence:
      links.length > 0 && folded(counted(links.length, 'proposal'), markup`<ul class="plain">${links}</ul>`),
    'Already sent':
      !lifted &&
      markup`Writes that are <a href="${sent('executing')}">executing</a> or <a href="${sent('unknown')}">unknown</a> may still take effect.`,
    Lifted: lifted && [time(lifted.timeMs), ' by ', visible(lifted.by)],
  });
  const state = lifted ? badge('lifted') : badge('active', 'bad');
  return card(stopId, [details, !lifted && isOperator(visit) && resumeForm(stop)], state);
}

export const stopsPage: PageMaker = async (visit) => {
  const { reader } = visit.context;
  const stops = await reader.load(STOPS);
  const active = activeStops(stops).toReversed();
  const lifted = await Promise.all(
    stops.lifted
      .takeLast(MAX_LIFTED_SHOWN)
      .reverse()
      .map((stop) => loadGrounds(reader, stop)),
  );
  const advice = isOperator(visit)
    ? '“Stop writes” is at the top of every page.'
    : 'An operator can stop writes at any time.';
  return ok({
    title: 'Stops',
    content: [
      heading('Stops'),
      live('stops', [
        active.length === 0 && emptyState('Nothing is stopped', advice),
        active.map((stop) => describeStop(visit, stop)),
        lifted.length > 0 && markup`<h2 class="section">Lifted most recently</h2>`,
        lifted.map((stop) => describeStop(visit, stop)),
      ]),
    ],
  });
};
