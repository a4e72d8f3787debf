// People who give and end standing approvals, and agents who ask for the same again, or for nearly the same.
import { send } from './client.ts';
import { kernel } from './kernel.ts';
import { RULES, targetsOf } from './rules.ts';

const MAX_FOLLOWERS = 7;

export const standingIdOf = ({ id }) => `standing_${id}`;

/** What this person adds to their vote. They mean the same each time that they send it. */
export function termsOf({ items }, proposal, who) {
  const { random } = kernel;
  const draw = () => ({
    for: `${random.pick([1, 3, 8, 8, 8])}s`,
    uses: random.pick([1, 2, 2, 3]),
    targets: random.chance(0.4) ? targetsOf(proposal.intent.task?.items ?? items.slice(0, 2)) : undefined,
    when: random.chance(0.1) ? "!args.tag.endsWith('5')" : undefined,
  });
  proposal.terms ??= {};
  if (!(who in proposal.terms))
    proposal.terms[who] =
      RULES.usual.policy[proposal.intent.size]?.offersStanding && random.chance(0.9) ? draw() : undefined;
  return proposal.terms[who];
}

/** Differs from the origin in at most one way. */
function nearlyTheSame(actors, { agent, who, task, action, item, size }) {
  const { random } = kernel;
  const other = actors.usual(task && random.pick(actors.tasks));
  const differences = [
    { item: random.pick(actors.items) },
    { size: random.pick(['customary', 'customary', 'weighty', 'medium']) },
    { action: other.action },
    { agent: other.agent, who: other.who, task: other.task },
  ];
  const key = `again-${kernel.step}`;
  return { agent, who, task, action, item, size, key, ...(random.chance(0.4) && random.pick(differences)) };
}

/** Called once people have approved a proposal and added terms. */
export function useStanding(actors, origin) {
  const { run } = actors;
  const { random } = kernel;
  const spanMs = random.pick([30, 300, 2000]);
  const end = () =>
    send(run, { route: 'endStanding', who: random.pick(['ann', 'ben', 'opal']), id: standingIdOf(origin) });
  for (let count = random.between(2, 5); count > 0 && actors.followerCount++ < MAX_FOLLOWERS; count--)
    run.later(random.between(0, spanMs), () => actors.propose(nearlyTheSame(actors, origin.intent)));
  if (random.chance(0.2)) run.later(random.between(0, spanMs), end);
}
