import type { Configuration } from '@countersign/config';
import type { ProposalView } from '@countersign/http';

/** What a caller reads of a repeat that joined an earlier write. */
export function describeRepeat(
  { actions }: Configuration,
  view: ProposalView,
  howToAskAgain: (id: string) => string,
): string {
  const { id, updatedAt } = view.successor ?? view;
  const derivesKey = actions.get(view.action ?? '')?.key !== undefined;
  const ended = view.final ? `, which ended at ${updatedAt}` : '';
  const revised = view.revises && !derivesKey ? ` It was revised to ${JSON.stringify(view.args)}.` : '';
  const repeat = `Nothing new was run: this repeats proposal ${id}${ended}.${revised}`;
  if (view.outcome !== 'done') return repeat;
  return derivesKey
    ? `${repeat} This action happens only once for what you named.`
    : `${repeat} If you really want it a second time, ${howToAskAgain(id)}.`;
}
