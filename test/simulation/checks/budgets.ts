// No more than a budget runs unasked, and a budget denies nothing.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';
import { BUDGET_ROLE, WRITES } from '../rules.ts';
import { votersFor } from './votes.ts';

const wasAskedFor = (run, sent) =>
  [sent.proposal, sent.intent.plan?.proposal].some(
    (subject) => subject && votersFor(run, sent, subject, BUDGET_ROLE).length > 0,
  );

export function checkBudgets(run) {
  const { history, target } = run;
  const counted = target.effects
    .filter(({ write, isOverlooked }) => WRITES[write.kind].budget && write.sent && !isOverlooked)
    .map(({ write }) => write.sent);
  const unasked = counted.filter((sent) => !wasAskedFor(run, sent));
  for (const sent of counted)
    kernel.note(unasked.includes(sent) ? 'budget: ran unasked' : 'budget: ran by a vote');
  for (const sent of unasked) {
    const { intent, approval, start } = sent;
    // An approved write counts too, and had certainly taken its share once it had started.
    const before = counted.filter(
      (other) =>
        other.proposal !== sent.proposal &&
        other.intent.action === intent.action &&
        other.start.step < (unasked.includes(other) ? start : approval).step,
    );
    const count = new Set(before.map(({ proposal }) => proposal)).size;
    if (count >= WRITES[intent.action].budget)
      kernel.violate(
        'budgets',
        `${sent.proposal.id} ran unasked, after ${count} writes had used up its budget.`,
      );
  }
  for (const proposal of history.proposals.values()) {
    const [denial] = eventsOf(proposal, 'ProposalDenied');
    if (WRITES[proposal.intent.action]?.budget && denial?.data.code === 'limit_exceeded')
      kernel.violate('budgets', `${proposal.id} was denied by a limit that asks.`);
  }
}
