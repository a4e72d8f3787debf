import { AIM_PERIOD, firstSeedAimedAt } from './aims.ts';
import { MUTATIONS } from './mutations.js';
import { runSeeds } from './seeds.js';

/** A search ends far sooner, unless the checker is blind. */
const MAX_SEEDS = 3000;

/** The first seed at which the checker of a mutation objects to it, if there is one. */
export async function findCatchingSeed(simulate, name, from?) {
  const { promise, aim } = MUTATIONS[name];
  const isCaught = ({ violations }) => violations.some((violation) => violation.promise === promise);
  const { failures } = await runSeeds(simulate, {
    from: from ?? (aim ? firstSeedAimedAt(aim) : 1),
    stride: aim ? AIM_PERIOD : 1,
    count: MAX_SEEDS,
    without: name,
    onFailure: isCaught,
  });
  return failures.find(isCaught)?.seed;
}
