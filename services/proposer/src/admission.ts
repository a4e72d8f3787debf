import type { Configuration } from '@countersign/config';
import { flowOf } from '@countersign/work';
import type { Proposer } from './proposer.ts';
import type { Submission } from './submission.ts';

/** The flow of an agent's call. `actionName` is as it was sent, and calls of no known action share one flow. */
export function flowOfCall({ actions }: Configuration, agent: string, actionName: string): string {
  const { effect = null, connection = null } = actions.get(actionName) ?? {};
  return flowOf({ agent, effect, connection });
}

/** Lets a proposal in at the pace that leaves the thread free enough for other agents. */
export function inTurn<Value>(
  { pacer }: Proposer,
  { configuration, caller: { agent }, action }: Submission,
  work: () => Promise<Value>,
): Promise<Value> {
  return pacer.run(agent.name, flowOfCall(configuration, agent.name, action), work);
}
