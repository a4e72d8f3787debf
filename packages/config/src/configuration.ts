import type { ArgumentSchema } from '@countersign/expressions';
import type { ActionDefinition } from './schema/action.ts';
import type { Document } from './schema/document.ts';

export interface Action extends ActionDefinition {
  readonly name: string;
  readonly environment: string;
  /** Leaves out wording, and what matters only after the write. */
  readonly definitionHash: string;
  /** Leaves out nothing. Proposals that the first release recorded hold this one. */
  readonly verbatimHash: string;
  /** An action that was recorded with a doubt may outlive its connection's settings. This tells. */
  readonly connectionHash: string;
  readonly argumentSchema: ArgumentSchema;
}

/** A configuration file that has passed every check. `${NAME}` is not filled in, so it holds no secret. */
export interface Configuration {
  readonly hash: string;
  /** Relative paths in the file start here. */
  readonly folder: string;
  readonly document: Document;
  readonly actions: ReadonlyMap<string, Action>;
  /** User code, by the name of its connection. */
  readonly code: Readonly<Record<string, string>>;
  /** What loads but may not be meant. */
  readonly warnings: readonly string[];
}
