import { isKafkaBus, type IntakeRequest, type IntakeWork } from '@countersign/bus';
import type { Gate } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/process';
import * as z from 'zod';
import { flowOfCall } from '../admission.ts';
import type { Proposer } from '../proposer.ts';
import { authenticate } from './authenticate.ts';
import { SealedCalls } from './sealed.ts';
import { handleUnsealed } from './unsealed.ts';

const actionSchema = z.object({ action: z.string() });

/** Takes agents' signed requests, if the bus is one that agents can reach. */
export async function startIntake(proposer: Proposer, gate: Gate): Promise<RunningService> {
  const { bus } = proposer;
  if (!isKafkaBus(bus)) return allOf();
  const calls = new SealedCalls(proposer, gate, bus);

  /** Only a signature says whose a request is. Otherwise anyone could fill another agent's share. */
  async function identify(message: IntakeRequest): Promise<IntakeWork> {
    const request = await authenticate(proposer, message);
    const proposal = request.isSealed ? request.body.ok && request.body.value : request.content.proposal;
    const action = actionSchema.safeParse(proposal).data?.action ?? '';
    return {
      flow: flowOfCall(proposer.configuration.latest, request.key.agent, action),
      run: () => (request.isSealed ? calls.handle(request) : handleUnsealed(proposer, gate, request)),
    };
  }

  await bus.consumeIntake('proposer', identify);
  return calls;
}
