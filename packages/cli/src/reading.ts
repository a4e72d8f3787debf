import type { PlanView, ProposalView } from '@countersign/http';
import { call, pathTo } from './remote.ts';

export type View = ProposalView | PlanView;

/** Reads it again, from the route that shows all of it. */
export const reread = ({ id, stepActions }: View, wait = 0): Promise<View> =>
  call(pathTo(stepActions ? 'plans' : 'proposals', id), { query: { wait } });

/** An id does not say whether it is a plan's. A proposal's route knows a plan too, but does not show its steps. */
export const withSteps = (view: ProposalView): View | Promise<View> =>
  view.stepActions ? reread(view) : view;

export async function read(id: string, wait = 0): Promise<View> {
  const view = await call<ProposalView>(pathTo('proposals', id));
  return wait > 0 ? reread(view, wait) : withSteps(view);
}
