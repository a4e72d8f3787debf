import { commandType } from './command/type.ts';
import type { ConnectorType } from './connector.ts';
import { filesType } from './files/type.ts';
import { httpType } from './http/type.ts';
import { mcpType } from './mcp/type.ts';
import { moduleType } from './module/type.ts';
import { postgresType } from './postgres/type.ts';

export { answerToAccessError, unshared, UnusableFileError } from './access/errors.ts';
export { LastGood, readRotatingFile } from './access/rotating-files.ts';
export { LastingError } from './answers.ts';
export type * from './connector.ts';
export type { LoginDialog } from './mcp/login.ts';
export type { McpTool } from './mcp/schema.ts';
export { listMcpTools, logInToMcp } from './mcp/type.ts';
export type * from './module/interface.ts';
export { ReplyAccount } from './reply-memory.ts';

/** Keyed by a connection's `type:`. */
export const CONNECTOR_TYPES: Readonly<Record<string, ConnectorType>> = {
  http: httpType,
  files: filesType,
  module: moduleType,
  postgres: postgresType,
  command: commandType,
  mcp: mcpType,
};
