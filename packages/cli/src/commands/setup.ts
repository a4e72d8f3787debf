import { cpSync, existsSync, readFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import { Option, type Command } from 'commander';
import {
  AGENT_NAMES,
  DEFAULT_URL,
  DEFAULT_WAIT_SECONDS,
  MAX_WAIT_SECONDS,
  type AgentName,
} from '../hook/options.ts';
import { jsonOption, localCommand, logCommand, wholeNumber, type JsonOption } from '../options.ts';
import { examplePath } from '../package.ts';
import { print, printAs, visible } from '../terminal/text.ts';

function initStarter({ config }: LocalOptions): void {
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

interface HookFlags {
  readonly url: string;
  readonly wait: number;
}

async function init(
  options: LocalOptions & HookFlags & { for?: AgentName },
  command: Command,
): Promise<void> {
  if (options.for) {
    const given = <Name extends 'config' | 'url' | 'wait'>(name: Name) =>
      command.getOptionValueSource(name) === 'default' ? undefined : options[name];
    const chosen = { config: given('config'), url: given('url'), wait: given('wait') };
    return (await import('../hook/install/init.ts')).initFor(options.for, { ...options, ...chosen });
  }
  const stray = ['url', 'wait', 'project'].find((name) => command.getOptionValueSource(name) === 'cli');
  if (stray) throw new InputError(`--${stray} goes with --for.`);
  initStarter(options);
}

const urlOption = () =>
  new Option('--url <origin>', 'where the hook finds Countersign')
    .env('COUNTERSIGN_URL')
    .default(DEFAULT_URL);

const hookWaitOption = () =>
  new Option('--wait <seconds>', 'how long one call waits for a person')
    .argParser(wholeNumber(MAX_WAIT_SECONDS))
    .default(DEFAULT_WAIT_SECONDS);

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
  logCommand(program, 'init')
    .description('write a small configuration that works, or gate a coding agent')
    .addOption(
      new Option(
        '--for <agent>',
        "install hooks in a coding agent, and keep Countersign's files in ~/.config/countersign",
      ).choices(AGENT_NAMES),
    )
    .option('--project', "put the hooks in this folder's settings, and not in yours")
    .addOption(urlOption())
    .addOption(hookWaitOption())
    .action(init);

  // This is for the help. main.ts runs the hook itself, since even a mistyped flag must block the agent's call.
  program
    .command('hook <agent>')
    .description(`answer one hook event on standard input, from ${AGENT_NAMES.join(', ')}`)
    .option(
      '--folder <dir>',
      "Countersign's files (default: ~/.config/countersign, or a token in COUNTERSIGN_TOKEN)",
    )
    .addOption(urlOption())
    .addOption(hookWaitOption());

  localCommand(program, 'check')
    .description('check the configuration, with no server, target or credential')
    .option('--cases <file>', 'also test its rules against expected decisions')
    .addOption(jsonOption())
    .action(check);
}
