import type { ConnectorType } from './connector.ts';
import { filesType } from './files/type.ts';
import { httpType } from './http/type.ts';
import { moduleType } from './module/type.ts';

export type * from './connector.ts';
export type * from './module/interface.ts';

/** Keyed by a connection's `type:`. */
export const CONNECTOR_TYPES: Readonly<Record<string, ConnectorType>> = {
  http: httpType,
  files: filesType,
  module: moduleType,
};
