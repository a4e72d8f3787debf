import type { Command } from 'commander';
import type { ImportOptions } from '../mcp/import.ts';
import { commaList, jsonOption } from '../options.ts';

export function registerMcpCommands(program: Command): void {
  program
    .command('mcp')
    .description("serve an agent's actions as MCP tools over stdio, through a running Countersign")
    .addHelpText('after', '\nReads COUNTERSIGN_URL and COUNTERSIGN_TOKEN.')
    .action(async () => (await import('../mcp/bridge.ts')).runBridge());

  program
    .command('import')
    .description('write a configuration from what another system offers')
    .command('mcp')
    .description("print a configuration that gates an MCP server's tools")
    .argument('[command...]', 'the program of a stdio server and its arguments, after --')
    .option('--url <url>', 'or the endpoint of a Streamable HTTP server')
    .option('--tools <file>', 'take the tools from a saved tools/list result, and contact nothing')
    .option('--name <name>', 'what to call the connection', 'upstream')
    .option('--prefix <text>', 'put this before the name of each action', '')
    .option('--env <names>', 'secret variables that the command needs, with commas between', commaList)
    .option('--bearer <name>', 'the variable that holds the bearer token for --url')
    .addOption(jsonOption())
    .action(async (command: string[], options: ImportOptions) =>
      (await import('../mcp/import.ts')).importMcp(command, options),
    );
}
