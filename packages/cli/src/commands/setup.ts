import { cpSync, existsSync, readFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import type { Command } from 'commander';
import { jsonOption, localCommand, type JsonOption } from '../options.ts';
import { examplePath } from '../package.ts';
import { print, printAs, visible } from '../terminal/text.ts';

function init({ config }: LocalOptions): void {
  if (existsSync(config)) throw new InputError(`${config} exists already, and was left as it is.`);
  mkdirSync(dirname(config), { recursive: true });
  writeFileSync(config, readFileSync(examplePath('starter', 'countersign.yaml')), { flag: 'wx' });
  cpSync(examplePath('starter', 'notes'), join(dirname(config), 'notes'), { recursive: true, force: false });
  print(
    `Wrote ${config}, which gates the folder notes/ beside it. From that folder:`,
    '',
    '  countersign serve',
    '',
    'Then, in another terminal:',
    '',
    '  export COUNTERSIGN_TOKEN=$(countersign token create assistant)',
    `  countersign propose read_note --args '{"path": "welcome.md"}'             # runs at once`,
    `  countersign propose read_note --args '{"path": "private/salaries.md"}'    # asks one person`,
    `  countersign propose delete_note --args '{"path": "welcome.md"}' --key 1   # asks two`,
    '',
    '  export COUNTERSIGN_TOKEN=$(countersign token create reviewer)',
    '  countersign list',
    '  countersign approve ID',
  );
}

async function check(options: LocalOptions & JsonOption & { cases?: string }): Promise<void> {
  const { loadConfiguration } = await import('@countersign/config');
  const { runCases } = await import('@countersign/rules');
  const configuration = await loadConfiguration(options.config);
  const { hash, document } = configuration;
  const { checkConnections } = await import('@countersign/host/logins');
  const ofConnections = checkConnections(configuration, process.env, ['read', 'write'], true);
  const warnings = [...configuration.warnings, ...ofConnections];
  const cases = options.cases === undefined ? undefined : await runCases(configuration, options.cases);
  const failed = cases?.filter(({ passed }) => !passed) ?? [];
  const counts = (['agents', 'people', 'actions', 'policy', 'limits', 'breakers'] as const).map(
    (section) => `${section === 'policy' ? 'rules' : section} ${Object.keys(document[section]).length}`,
  );
  printAs(options, { valid: true, hash, warnings, cases }, () =>
    [
      ...warnings.map((warning) => `warning: ${warning}`),
      `${options.config} is valid: ${counts.join(', ')}.`,
      ...failed.map(({ fault }) => fault ?? ''),
      ...(cases ? [`${cases.length - failed.length} of ${cases.length} cases pass.`] : []),
    ].map(visible),
  );
  if (failed.length > 0) process.exitCode = 1;
}

export function registerSetupCommands(program: Command): void {
  localCommand(program, 'init').description('write a small configuration that works').action(init);

  localCommand(program, 'check')
    .description('check the configuration, with no server, target or credential')
    .option('--cases <file>', 'also test its rules against expected decisions')
    .addOption(jsonOption())
    .action(check);
}
