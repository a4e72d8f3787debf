import type { Command } from 'commander';
import { connectionName, variableName } from '../import/options.ts';
import type { ImportOptions } from '../mcp/import.ts';
import type { OpenApiOptions } from '../openapi/import.ts';
import { commaList, jsonOption } from '../options.ts';

export function registerMcpCommands(program: Command): void {
  program
    .command('mcp')
    .description("serve an agent's actions as MCP tools over stdio, through a running Countersign")
    .addHelpText('after', '\nReads COUNTERSIGN_URL and COUNTERSIGN_TOKEN.')
    .action(async () => (await import('../mcp/bridge.ts')).runBridge());

  const importing = program
    .command('import')
    .description('write a configuration from what another system offers');

  importing
    .command('openapi')
    .description("print a configuration that gates an HTTP API's operations")
    .argument('<file>', 'its OpenAPI 3.0 or 3.1 document, in JSON or YAML')
    .option('--only <ids>', 'the operationIds to draft, with commas between', commaList)
    .option('--url <url>', "the address of the API, in place of the document's")
    .option('--bearer <name>', 'the variable that holds a bearer token', variableName)
    .option('--name <name>', 'what to call the connection', connectionName, 'api')
    .option('--prefix <text>', 'put this before the name of each action', '')
    .addOption(jsonOption())
    .action(async (file: string, options: OpenApiOptions) =>
      (await import('../openapi/import.ts')).importOpenApi(file, options),
    );

  importing
    .command('mcp')
    .description("print a configuration that gates an MCP server's tools")
    .argument('[command...]', 'the program of a stdio server and its arguments, after --')
    .option('--url <url>', 'or the endpoint of a Streamable HTTP server')
    .option('--tools <file>', 'take the tools from a saved tools/list result, and contact nothing')
    .option('--name <name>', 'what to call the connection', 'upstream')
    .option('--prefix <text>', 'put this before the name of each action', '')
    .option('--env <names>', 'secret variables that the command needs, with commas between', commaList)
    .option('--bearer <name>', 'the variable that holds the bearer token for --url')
    .option('--login', 'log in to --url in a browser, and draft a connection that needs `countersign login`')
    .addOption(jsonOption())
    .action(async (command: string[], options: ImportOptions) =>
      (await import('../mcp/import.ts')).importMcp(command, options),
    );
}
