import type { Server } from '@countersign/http';
import { allOf, type RunningService } from '@countersign/runtime';
import type { Proposer } from '../proposer.ts';

export const startGateway: (proposer: Proposer, server: Server) => Promise<RunningService> = () =>
  Promise.resolve(allOf());
