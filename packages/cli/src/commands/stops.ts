import type { DrillReport, StopView } from '@countersign/approval';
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

interface StopOptions extends JsonOption, StopScope {
  readonly list?: boolean;
  readonly drill?: boolean;
  readonly reason: string;
}

async function stop({ json, list, drill, reason, ...scope }: StopOptions) {
  if (list) return listStops({ json });
  if (drill) return runDrill({ json });
  const stopped = await call<{ id: string; inFlight: string[] | null; warning?: string }>('/v1/stops', {
    body: { scope, reason },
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
  const lifted = await call<StopView>(pathTo('stops', id), { method: 'DELETE' });
  printAs(options, lifted, () => [`Lifted ${lifted.id}. What was approved before now needs a new proposal.`]);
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
    .addOption(
      new Option('--list', 'stop nothing, and list the active stops').conflicts([...SCOPE_FLAGS, 'drill']),
    )
    .addOption(
      new Option('--drill', 'stop nothing, and test that every executor would').conflicts(SCOPE_FLAGS),
    )
    .action(stop);

  remoteCommand(program, 'resume [id]').description('lift a stop, as an operator').action(resume);
}
