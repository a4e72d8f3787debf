// A write that rests on a standing approval keeps to all that its givers sent with their votes.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';
import { isSameAction } from '../rules.ts';
import { standingIdOf } from '../standing.ts';
import { thingOf } from '../target.ts';
import { votersFor } from './votes.ts';

/** Tasks that share a ticket and a customer are one context. */
const contextOf = ({ agent, task }) => `${agent} ${task?.ticket} ${task?.onBehalfOf}`;

function* faultsInCover(run, { intent, proposal, rules }, origin) {
  if (intent.size !== origin.intent.size || !rules.policy[intent.size]?.offersStanding)
    yield 'for another rule';
  if (contextOf(intent) !== contextOf(origin.intent)) yield 'for another agent or context';
  const givenUnder = run.rulesOf(origin.events[0].data.configurationHash);
  if (intent.action !== origin.intent.action || !isSameAction(intent.action, givenUnder, rules))
    yield 'for another action';
  if (proposal.original) yield 'for an undo';
}

function* faultsInTerms({ intent, start }, origin, { data, timeMs }, useCount) {
  const { name } = data.voter;
  const { for: duration, uses, targets = [thingOf(origin.intent)], when } = origin.terms[name];
  if (start.timeMs >= timeMs + 1000 * parseInt(duration)) yield `after the ${duration} that ${name} gave`;
  if (useCount > uses) yield `as one of ${useCount} writes, where ${name} allowed ${uses}`;
  if (!targets.includes(thingOf(intent))) yield `for a target that ${name} did not name`;
  if (when && intent.tag.endsWith('5')) yield `against the condition that ${name} set`;
}

function* faultsInUse(run, sent, useCount) {
  const { history } = run;
  const { id } = sent.approval.data.standing;
  const origin = [...history.proposals.values()].find((proposal) => standingIdOf(proposal) === id);
  const [given] = origin ? eventsOf(origin, 'ProposalApproved') : [];
  if (!(given?.step < sent.approval.step)) return yield 'before anyone had given it';
  yield* faultsInCover(run, sent, origin);

  const givers = votersFor(run, sent, origin, 'approver').filter((name) => origin.terms?.[name]);
  if (givers.length < sent.rules.policy[sent.intent.size]?.quorum)
    yield `with only these givers: [${givers}]`;
  for (const vote of eventsOf(origin, 'VoteCast'))
    if (vote.step <= given.step && givers.includes(vote.data.voter.name))
      yield* faultsInTerms(sent, origin, vote, useCount);

  const isEnded =
    history.calls.some((call) => call.id === id && call.reply && call.answeredStep < sent.start.step) ||
    eventsOf(history, 'StandingEnded').some(
      ({ data, step }) => data.standingId === id && data.cause !== 'used_up' && step < sent.start.step,
    );
  if (isEnded) yield 'after its end';
}

export function checkStanding(run) {
  const covered = run.network.writes.flatMap(({ sent }) => (sent?.approval.data.standing ? [sent] : []));
  for (const sent of covered) {
    const { id } = sent.approval.data.standing;
    const users = covered.filter(({ approval }) => approval.data.standing.id === id);
    kernel.note('standing: used');
    for (const fault of faultsInUse(run, sent, new Set(users.map(({ proposal }) => proposal)).size))
      kernel.violate('standing', `${sent.proposal.id} used ${id} ${fault}.`);
  }
}
