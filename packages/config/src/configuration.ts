import type { JsonObject } from '@countersign/core';
import type { ArgumentSchema } from '@countersign/expressions';
import type { ActionDefinition } from './schema/action.ts';
import type { Document } from './schema/document.ts';

export interface Action extends ActionDefinition {
  readonly name: string;
  readonly environment: string;
  /** A hash of what decides the write. It leaves out wording, and what matters only after the write. */
  readonly definitionHash: string;
  /** A hash of the whole definition. Proposals that the first release recorded hold this one. It is never keyed. */
  readonly verbatimHash: string;
  /** A hash of the connection's settings. It shows whether they have changed since a write became `unknown`. */
  readonly connectionHash: string;
  /** Keys a hash with the secret of the log. It is missing where no log is open, as in `countersign check`. */
  readonly keyed?: (hash: string) => string;
  readonly argumentSchema: ArgumentSchema;
}

/** A configuration file that has passed every check. `${NAME}` is not filled in, so it holds no secret. */
export interface Configuration {
  readonly hash: string;
  /** Relative paths in the file start here. */
  readonly folder: string;
  readonly document: Document;
  /** The file's content without defaults, with its aliases spelt out. */
  readonly written: JsonObject;
  readonly actions: ReadonlyMap<string, Action>;
  /** User code, by the name of its connection. */
  readonly code: Readonly<Record<string, string>>;
  /** Settings that are valid but probably not intended. */
  readonly warnings: readonly string[];
}
