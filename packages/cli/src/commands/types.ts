import { InputError } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import type { Command } from 'commander';
import { localCommand } from '../options.ts';

async function printTypes({ config, agent }: LocalOptions & { agent?: string }): Promise<void> {
  const { loadConfiguration } = await import('@countersign/config');
  const { declareActions } = await import('../argument-types.ts');
  const { document, actions } = await loadConfiguration(config);
  const own = Object.entries(document.agents).find(([name]) => name === agent)?.[1].actions;
  if (agent !== undefined && !own) throw new InputError(`${config} has no agent ${JSON.stringify(agent)}.`);
  process.stdout.write(
    await declareActions([...actions.values()].filter(({ name }) => own?.includes(name) ?? true)),
  );
}

export function registerTypesCommands(program: Command): void {
  localCommand(program, 'types')
    .description("print the actions' arguments as TypeScript, for the client library")
    .option('--agent <name>', 'only the actions of this agent')
    .action(printTypes);
}
