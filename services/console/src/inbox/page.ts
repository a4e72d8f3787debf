import type { Configuration } from '@countersign/config';
import type { Result, Tokens } from '@countersign/core';
import type { PersonPrincipal } from '@countersign/identity';
import type { ConsoleContext } from '../context.ts';
import type { Content } from './markup.ts';

/** One signed-in person's request for a page. */
export interface Visit {
  readonly context: ConsoleContext;
  readonly principal: PersonPrincipal;
  readonly configuration: Configuration;
  /** Says whose votes were revoked. */
  readonly tokens: Tokens;
  readonly path: string;
  /** The `:id` in the path, if it has one. */
  readonly id: string;
  readonly query: unknown;
}

export interface Page {
  readonly title: string;
  readonly content: Content;
}

export type PageMaker = (visit: Visit) => Promise<Result<Page>>;

export const isOperator = ({ principal }: Visit): boolean => principal.voter.roles.includes('operator');
