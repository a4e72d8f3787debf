import type { Configuration } from '@countersign/config';
import type { ProposalView } from '@countersign/http';

/** What a caller reads of a repeat that joined an earlier write. */
export function describeRepeat(
  { actions }: Configuration,
  view: ProposalView,
  howToAskAgain: (id: string) => string,
): string {
  const { id, updatedAt } = view.successor ?? view;
  const repeat = `Nothing new was run: this repeats proposal ${id}${view.final ? `, which ended at ${updatedAt}` : ''}.`;
  if (view.outcome !== 'done') return repeat;
  return actions.get(view.action ?? '')?.key === undefined
    ? `${repeat} If you really want it a second time, ${howToAskAgain(id)}.`
    : `${repeat} This action happens only once for what you named.`;
}
