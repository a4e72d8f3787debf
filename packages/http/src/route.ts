import type { Configuration } from '@countersign/config';
import type { Result } from '@countersign/core';
import type { AgentPrincipal, PersonPrincipal, Principal } from '@countersign/identity';
import type { z } from 'zod';

/** Who may call a route. `starter` also admits the own token of an agent with `handoff: required`. */
interface PrincipalByAccess {
  agent: AgentPrincipal;
  starter: AgentPrincipal;
  /** Also someone who holds only a requester's token, so the route must check what they may see. */
  person: PersonPrincipal;
  /** Only someone who holds a requester's token. */
  customer: PersonPrincipal;
  /** Anyone whom the configuration knows as a person. */
  staff: PersonPrincipal;
  operator: PersonPrincipal;
  auditor: PersonPrincipal;
  anyone: Principal;
}

export type Access = keyof PrincipalByAccess;

interface RouteRequest<Who extends Access, Body, Query> {
  readonly principal: PrincipalByAccess[Who];
  readonly configuration: Configuration;
  /** The `{id}` in the path, if it has one. */
  readonly id: string;
  readonly body: Body;
  readonly query: Query;
  readonly header: (name: string) => string | undefined;
  /** Aborts when the caller hangs up or the server stops, which ends any wait. */
  readonly signal: AbortSignal;
}

export interface Reply {
  readonly created?: boolean;
  readonly body?: object;
  /** In place of `body`. They are sent as JSON Lines, one item at a time. */
  readonly lines?: AsyncIterable<object>;
  /** In place of `body`. They are sent one at a time too, as a list's only page: `{"items": […], "next": null}`. */
  readonly items?: AsyncIterable<object>;
  /**
   * In place of all the rest, for a reply that waits. The request's body no longer counts against its caller by then,
   * so this must not refer to the body, or to anything else that may be large.
   */
  readonly later?: () => Promise<Result<Reply>>;
}

/** One operation of the API. The OpenAPI document is made from these. */
export interface Route<Service, Who extends Access = Access, Body = unknown, Query = unknown> {
  readonly name: string;
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly path: string;
  readonly summary: string;
  readonly access: Who;
  readonly body?: z.ZodType<Body>;
  readonly query?: z.ZodObject & z.ZodType<Query>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly reply: z.ZodType;
  readonly creates?: true;
  readonly repliesInLines?: true;
  /** Stopping must work even on an instance whose configuration is not the active one. */
  readonly worksWhileInactive?: true;
  handle(service: Service, request: RouteRequest<Who, Body, Query>): Promise<Result<Reply>>;
}

/** Gives a function that infers a route's body, query and principal from its description. */
export const routeOf =
  <Service>() =>
  <Who extends Access, Body = undefined, Query = undefined>(
    route: Route<Service, Who, Body, Query>,
  ): Route<Service> =>
    route;
