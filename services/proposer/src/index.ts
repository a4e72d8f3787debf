import type { Server } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/process';
import { Pacer } from '@countersign/work';
import { startIntake } from './intake/index.ts';
import { startGateway } from './mcp/index.ts';
import { startPlans } from './plans/advance.ts';
import type { Proposer } from './proposer.ts';
import { PROPOSER_ROUTES } from './routes.ts';

export { PROPOSER_ROUTES, type Proposer };

export async function startProposer(
  context: Omit<Proposer, 'pacer'>,
  server: Server,
): Promise<RunningService> {
  const proposer = { ...context, pacer: new Pacer() };
  server.mount(proposer, PROPOSER_ROUTES);
  const intake = await startIntake(proposer, server.gate);
  return allOf(intake, await startPlans(proposer), await startGateway(proposer, server));
}
