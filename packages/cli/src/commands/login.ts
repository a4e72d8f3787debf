import { Option, type Command } from 'commander';
import type { LoginOptions } from '../login.ts';
import { localCommand } from '../options.ts';

export function registerLoginCommand(program: Command): void {
  localCommand(program, 'login <connection>')
    .description('authorise a connection to a remote MCP server, in a browser on any machine')
    .addOption(new Option('--for <credential>', 'only one of its credentials').choices(['read', 'write']))
    .action(async (name: string, options: LoginOptions) =>
      (await import('../login.ts')).logIn(name, options),
    );
}
