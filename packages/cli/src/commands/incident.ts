import { accessSync, constants, existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { IncidentView } from '@countersign/console';
import { InputError, messageOf } from '@countersign/core';
import type { Command } from 'commander';
import { writeUp } from '../incident/report.ts';
import {
  countOfEffects,
  describeGaps,
  describeOwners,
  describeStop,
  STATUS_WORDS,
} from '../incident/words.ts';
import { remoteCommand, type JsonOption } from '../options.ts';
import { call } from '../remote.ts';
import { printAs, table, visible } from '../terminal/text.ts';

const MAX_PRINTED_EFFECTS = 50;

interface IncidentOptions extends JsonOption {
  readonly out?: string;
  readonly force?: boolean;
}

/** Checked before anything is stopped or anyone is told. */
function refuseUnlessWritable(file: string, force: boolean): void {
  if (!force && existsSync(file)) {
    throw new InputError(`Nothing was done: ${file} exists. Choose another --out, or pass --force.`);
  }
  try {
    accessSync(dirname(file), constants.W_OK);
  } catch (cause) {
    throw new InputError(`Nothing was done: ${file} cannot be written. ${messageOf(cause)}`, { cause });
  }
}

function describeIncident(incident: IncidentView): string[] {
  const { id, effects } = incident;
  const rows = effects
    .slice(0, MAX_PRINTED_EFFECTS)
    .map(({ proposalId, status, action, targets, reference, erased }) => [
      proposalId,
      STATUS_WORDS[status],
      action ?? '',
      erased ? '(erased)' : targets.join(', '),
      reference ?? '',
    ]);
  const undoable = effects.filter(({ undo }) => undo === 'available').length;
  return [
    `Opened ${id}: ${countOfEffects(effects.length)}, of which ${undoable} can be undone.`,
    describeStop(incident, visible),
    ...(rows.length > 0 ? ['', ...table(['PROPOSAL', 'STATUS', 'ACTION', 'TARGET', 'REFERENCE'], rows)] : []),
    ...(effects.length > rows.length ? [`… and ${effects.length - rows.length} more in the report.`] : []),
    '',
    ...describeOwners(incident, visible),
    ...describeGaps(incident, visible),
  ];
}

async function openIncident({ json, out, force = false, ...body }: IncidentOptions): Promise<void> {
  if (out !== undefined) refuseUnlessWritable(out, force);
  const incident = await call<IncidentView>('/v1/incidents', { body });
  const file = out ?? `${incident.id}.md`;
  try {
    // The report holds private payloads, so only its owner may read it.
    writeFileSync(file, writeUp(incident), { flag: force ? 'w' : 'wx', mode: 0o600 });
  } catch (cause) {
    printAs({ json }, { ...incident, report: null }, () => describeIncident(incident));
    throw new InputError(`The incident is recorded, but its report was not written: ${messageOf(cause)}`, {
      cause,
    });
  }
  printAs({ json }, { ...incident, report: file }, () => [
    ...describeIncident(incident),
    `The report is in ${visible(file)}`,
  ]);
}

export function registerIncidentCommands(program: Command): void {
  remoteCommand(program, 'incident')
    .description('list what was affected, tell the recovery owners and write a report, as an operator')
    .option('--agent <name>')
    .option('--action <name>')
    .option('--since <time>', 'a time such as 2027-01-31T09:00:00Z, or how long ago, such as 2h')
    .option('--until <time>', 'likewise')
    .option('--stop', 'first stop writes for this agent and action; with neither, every write')
    .option('--reason <text>', 'what went wrong', 'No reason was given.')
    .option('--out <file>', 'where the report goes (default: the id of the incident, with .md)')
    .option('--force', 'replace that file if it exists')
    .action(openIncident);
}
