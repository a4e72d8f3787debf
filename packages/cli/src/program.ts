import { InputError, IntegrityError } from '@countersign/core';
import { PACKAGE } from '@countersign/host/version';
import { Command } from 'commander';
import { registerAuditCommands } from './commands/audit.ts';
import { registerClusterCommands } from './commands/cluster.ts';
import { registerDecisionCommands } from './commands/decisions.ts';
import { registerDemoCommand } from './commands/demo.ts';
import { registerIncidentCommands } from './commands/incident.ts';
import { registerLoginCommand } from './commands/login.ts';
import { registerMcpCommands } from './commands/mcp.ts';
import { registerProposalCommands } from './commands/proposals.ts';
import { registerRestoreCommand } from './commands/restore.ts';
import { registerServeCommands } from './commands/serve.ts';
import { registerSetAsideCommand } from './commands/set-aside.ts';
import { registerSetupCommands } from './commands/setup.ts';
import { registerSignInCommands } from './commands/sign-in.ts';
import { registerStandingCommands } from './commands/standing.ts';
import { registerStopCommands } from './commands/stops.ts';
import { registerTokenCommands } from './commands/tokens.ts';
import { registerTypesCommands } from './commands/types.ts';
import { refuseRepeatedOptions } from './repeated-options.ts';
import { visibleLines } from './terminal/text.ts';

export function createProgram(): Command {
  const program = new Command('countersign')
    .description(PACKAGE.description)
    .version(PACKAGE.version)
    .showHelpAfterError('Add --help to see how to use this command.');

  registerSetupCommands(program);
  registerServeCommands(program);
  registerDemoCommand(program);
  registerTokenCommands(program);
  registerProposalCommands(program);
  registerDecisionCommands(program);
  registerStandingCommands(program);
  registerStopCommands(program);
  registerSignInCommands(program);
  registerIncidentCommands(program);
  registerAuditCommands(program);
  registerRestoreCommand(program);
  registerSetAsideCommand(program);
  registerMcpCommands(program);
  registerLoginCommand(program);
  registerTypesCommands(program);
  registerClusterCommands(program);

  refuseRepeatedOptions(program);

  return program;
}

/** What to tell the user of a failure that is no fault of the program. Any other keeps its stack. */
export function explain(error: unknown): string | undefined {
  const isExpected =
    error instanceof InputError ||
    error instanceof IntegrityError ||
    (error instanceof Error && (error.name === 'StoreUnavailableError' || 'syscall' in error));
  return isExpected ? `${visibleLines(error.message)}\n` : undefined;
}
