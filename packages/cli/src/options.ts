import { readFileSync } from 'node:fs';
import { decodeUtf8, InputError, isJsonObject, messageOf, parseJson } from '@countersign/core';
import type { JsonObject } from '@countersign/core';
import { InvalidArgumentError, Option, type Command, type CommandOptions } from 'commander';

export const DEFAULT_PORT = 7411;

export interface JsonOption {
  readonly json?: boolean;
}

export const jsonOption = (): Option => new Option('--json', 'print JSON');

/** A command that works on this host's files. */
export const localCommand = (parent: Command, signature: string): Command =>
  parent
    .command(signature)
    .addOption(
      new Option('--config <file>', 'the configuration')
        .env('COUNTERSIGN_CONFIG')
        .default('countersign.yaml'),
    )
    .addOption(
      new Option('--data <dir>', 'keys, log and views (default: .countersign beside the configuration)').env(
        'COUNTERSIGN_DATA',
      ),
    );

/** A local command that opens the log. */
export const logCommand = (parent: Command, signature: string): Command =>
  localCommand(parent, signature).addOption(
    new Option(
      '--store <url>',
      'a postgres:// or esdb:// URL, or an SQLite file (default: log.db in the data folder)',
    ).env('COUNTERSIGN_STORE'),
  );

/** A command that calls a running Countersign. */
export const remoteCommand = (parent: Command, signature: string, options?: CommandOptions): Command =>
  parent
    .command(signature, options)
    .addOption(jsonOption())
    .addHelpText('after', '\nReads COUNTERSIGN_URL and COUNTERSIGN_TOKEN.');

export const wholeNumber =
  (max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${max}.`);
  };

export const waitOption = (seconds: number): Option =>
  new Option('--wait <seconds>', 'how long to wait for the outcome')
    .argParser(wholeNumber(300))
    .default(seconds);

export const portOption = (): Option =>
  new Option('--port <port>', '0 takes any free one')
    .env('COUNTERSIGN_PORT')
    .argParser(wholeNumber(65_535))
    .default(DEFAULT_PORT);

export const commaList = (text: string): string[] => text.split(',').map((item) => item.trim());

/** JSON as typed, or `@FILE`, or `@-` for standard input. */
export function readJsonObject(flag: string, text: string): JsonObject {
  try {
    const bytes = text.startsWith('@') ? readFileSync(text === '@-' ? 0 : text.slice(1)) : Buffer.from(text);
    const value = parseJson(decodeUtf8(bytes));
    if (!isJsonObject(value)) throw new Error('It must be a JSON object, such as {"order_id": "1042"}.');
    return value;
  } catch (cause) {
    throw new InputError(`${flag}: ${messageOf(cause)}`, { cause });
  }
}
