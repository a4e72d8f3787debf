import type { Gate } from '@countersign/http';
import type { FastifyInstance } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { mountLinks } from './links.ts';
import { mountOidc } from './oidc.ts';
import { mountSignInPage } from './page.ts';
import { mountSignOut } from './sign-out.ts';

/** Each way in finds out who someone is, and then calls `startSession`. */
export function mountSignIn(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  mountSignInPage(app, context, gate);
  mountLinks(app, context, gate);
  mountOidc(app, context, gate);
  mountSignOut(app, context, gate);
}
