import type { StopView } from '@countersign/approval';
import { InputError, type StopScope } from '@countersign/core';
import type { Command } from 'commander';
import { remoteCommand, type JsonOption } from '../options.ts';
import { call, pathTo } from '../remote.ts';
import { printAs, table, visible } from '../terminal/text.ts';

export const describeScope = (scope: StopScope): string =>
  Object.entries(scope)
    .map(([field, value]) => `${field} ${String(value)}`)
    .join(', ') || 'everything';

async function listStops(options: JsonOption): Promise<void> {
  const stops = await call<{ items: StopView[] }>('/v1/stops');
  const rows = stops.items.map(({ id, scope, by, trigger, setAt, reason = '' }) => [
    ...[id, describeScope(scope), by ?? trigger ?? '', setAt, reason],
  ]);
  printAs(options, stops, () =>
    rows.length > 0 ? table(['ID', 'SCOPE', 'BY', 'SINCE', 'REASON'], rows) : ['No stop is active.'],
  );
}

async function stop({
  json,
  list,
  reason,
  ...scope
}: JsonOption & StopScope & { list?: boolean; reason: string }) {
  if (list) return listStops({ json });
  const stopped = await call<{ id: string; inFlight: string[] | null }>('/v1/stops', {
    body: { scope, reason },
  });
  const started =
    stopped.inFlight?.join(', ') ?? 'not known yet; see `countersign list --status executing,unknown`';
  printAs({ json }, stopped, () => [
    `Stopped writes for ${visible(describeScope(scope))}. To lift it: countersign resume ${stopped.id}`,
    `Already started, and may still arrive: ${started || 'none'}`,
  ]);
}

async function resume(id: string | undefined, options: JsonOption): Promise<void> {
  if (id === undefined) {
    const { items } = await call<{ items: StopView[] }>('/v1/stops');
    const active = items.map((stop) => `${stop.id} (${describeScope(stop.scope)})`).join(', ');
    throw new InputError(active ? `Name the stop to lift: ${active}` : 'No stop is active.');
  }
  const lifted = await call<StopView>(pathTo('stops', id), { method: 'DELETE' });
  printAs(options, lifted, () => [`Lifted ${lifted.id}. What was approved before now needs a new proposal.`]);
}

export function registerStopCommands(program: Command): void {
  remoteCommand(program, 'stop')
    .description('stop writes, as an operator: all of them unless you narrow it')
    .option('--reason <text>', 'why', 'No reason was given.')
    .option('--agent <name>')
    .option('--action <name>')
    .option('--connection <name>')
    .option('--target <pattern>')
    .option('--list', 'stop nothing, and list the active stops')
    .action(stop);

  remoteCommand(program, 'resume [id]').description('lift a stop, as an operator').action(resume);
}
