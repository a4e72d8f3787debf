import type { DrillReport, OtherStopsView, StopPreviewView, StopView } from '@countersign/approval';
import { InputError, type StopScope } from '@countersign/core';
import { Option, type Command } from 'commander';
import { remoteCommand, type JsonOption } from '../options.ts';
import { call, pathTo } from '../remote.ts';
import { printAs, table, visible } from '../terminal/text.ts';

const SCOPE_FLAGS = ['agent', 'task', 'action', 'connection', 'target'];

export const describeScope = ({ exact, ...scope }: StopScope): string =>
  Object.entries<string>(scope)
    .map(([field, value]) => `${field === 'target' && exact ? 'the one target' : field} ${value}`)
    .join(', ') || 'everything';

async function listStops(options: JsonOption): Promise<void> {
  const stops = await call<{ items: StopView[] }>('/v1/stops');
  const rows = stops.items.map(({ id, scope, by, trigger, setAt, reason = '' }) => [
    id,
    describeScope(scope),
    by ?? trigger ?? '',
    setAt,
    reason,
  ]);
  printAs(options, stops, () =>
    rows.length > 0 ? table(['ID', 'SCOPE', 'BY', 'SINCE', 'REASON'], rows) : ['No stop is active.'],
  );
}

async function runDrill(options: JsonOption): Promise<void> {
  const report = await call<DrillReport>('/v1/drills', { method: 'POST' });
  const { executors, passed, tookMs } = report;
  printAs(options, report, () => [
    ...table(
      ['EXECUTOR', 'ANSWER'],
      executors.map(({ name, answer }) => [name, answer]),
    ),
    passed
      ? `Every executor saw the stop within ${tookMs} ms. It covered no real write, and is lifted.`
      : 'The drill failed: no executor runs, or not all answered. One that was killed is reported as silent once.',
  ]);
  if (!passed) process.exitCode = 1;
}

function describeOtherStops({ count, items }: OtherStopsView): string[] {
  if (count === 0) return [];
  return [
    items.some(({ coversAll }) => coversAll)
      ? 'These writes are held back by other stops:'
      : 'Some of these writes may be held back by other stops:',
    ...items.map(({ id, scope }) => `  ${id} (${visible(describeScope(scope))})`),
    ...(count > items.length ? [`  and ${count - items.length} more`] : []),
  ];
}

async function previewStop(scope: StopScope, options: JsonOption): Promise<void> {
  const preview = await call<StopPreviewView>('/v1/stops/preview', { body: { scope } });
  const { agents, actions, connections, includesUndos, unmatched, writes, stoppedBy } = preview;
  const listed = (names: readonly string[]) => visible(names.join(', ')) || 'none';
  const names =
    unmatched === undefined
      ? [
          `Agents: ${listed(agents)}`,
          `Actions: ${listed(actions)}${includesUndos ? ' (also as undos)' : ''}`,
          `Connections: ${listed(connections)}`,
        ]
      : [`No new write, because ${visible(unmatched)}`];
  printAs(options, preview, () => [
    'Nothing was stopped. The stop would cover:',
    ...names,
    `Open writes: ${writes.isComplete ? '' : 'at least '}${writes.waiting} waiting, ${writes.approved} approved, ${writes.started} already started`,
    ...describeOtherStops(stoppedBy),
  ]);
}

interface StopOptions extends JsonOption, StopScope {
  readonly list?: boolean;
  readonly drill?: boolean;
  readonly preview?: boolean;
  readonly reason: string;
  readonly key?: string;
}

async function stop({ json, list, drill, preview, reason, key, ...scope }: StopOptions) {
  if (list) return listStops({ json });
  if (drill) return runDrill({ json });
  if (preview) return previewStop(scope, { json });
  const stopped = await call<{ id: string; inFlight: string[] | null; warning?: string }>('/v1/stops', {
    body: { scope, reason, key },
  });
  const started =
    stopped.inFlight?.join(', ') ?? 'not known yet; see `countersign list --status executing,unknown`';
  printAs({ json }, stopped, () => [
    `Stopped writes for ${visible(describeScope(scope))}. To lift it: countersign resume ${stopped.id}`,
    `Already started, and may still arrive: ${started || 'none'}`,
    ...(stopped.warning === undefined ? [] : [visible(stopped.warning)]),
  ]);
}

async function resume(id: string | undefined, options: JsonOption): Promise<void> {
  if (id === undefined) {
    const { items } = await call<{ items: StopView[] }>('/v1/stops');
    const active = items.map((stop) => `${stop.id} (${describeScope(stop.scope)})`).join(', ');
    throw new InputError(active ? `Name the stop to lift: ${active}` : 'No stop is active.');
  }
  const lifted = await call<StopView & { remaining: OtherStopsView }>(pathTo('stops', id), {
    method: 'DELETE',
  });
  printAs(options, lifted, () => [
    `Lifted ${lifted.id}. What was approved before now needs a new proposal.`,
    ...describeOtherStops(lifted.remaining),
  ]);
}

export function registerStopCommands(program: Command): void {
  remoteCommand(program, 'stop')
    .description('stop writes, as an operator: all of them unless you narrow it')
    .option('--reason <text>', 'why', 'No reason was given.')
    .option('--agent <name>')
    .option('--task <id>', 'the id of a handoff')
    .option('--action <name>')
    .option('--connection <name>')
    .option('--target <pattern>')
    .option('--key <text>', 'makes it safe to run again: while this stop is active, no second one is set')
    .addOption(
      new Option('--preview', 'stop nothing, and say what the stop would cover').conflicts(['list', 'drill']),
    )
    .addOption(
      new Option('--list', 'stop nothing, and list the active stops').conflicts([...SCOPE_FLAGS, 'drill']),
    )
    .addOption(
      new Option('--drill', 'stop nothing, and test that every executor would').conflicts(SCOPE_FLAGS),
    )
    .action(stop);

  remoteCommand(program, 'resume [id]').description('lift a stop, as an operator').action(resume);
}
