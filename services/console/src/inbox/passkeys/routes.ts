import type { Gate } from '@countersign/http';
import type { FastifyInstance } from 'fastify';
import type { ConsoleContext } from '../../context.ts';
import { mountEnrolment } from './enrol.ts';
import { mountPasskeySignIn } from './sign-in.ts';
import { mountVoteOptions } from './voting.ts';

export function mountPasskeys(app: FastifyInstance, context: ConsoleContext, gate: Gate): void {
  mountEnrolment(app, context);
  mountPasskeySignIn(app, context);
  mountVoteOptions(app, context, gate);
}
