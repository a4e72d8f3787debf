// P10: what was judged is what the target received.
import { typeOf } from '../rules.ts';
import { withSmallUuid } from '../spellings.ts';

/**
 * Every checker goes by the thing that the target took an id for. So if a second spelling has got past a scope,
 * a rule, a key, a limit, a hold or a stop, the promise that it broke is this one.
 */
export const promiseBrokenBy = (intents, otherwise) =>
  intents.some(({ item, spelling }) => spelling !== item) ? 'P10' : otherwise;

export function* spelling(_, { write, intent, proposal }) {
  const { args, targets } = proposal.review;
  const { id, size, speed } = write.query;
  if (id !== args.item || size !== args.size || speed !== args.speed)
    yield 'has other values than the arguments that rules and limits judged';
  if (targets.length !== 1 || targets[0] !== `${typeOf(write.kind)}/${id}`)
    yield `names ${JSON.stringify(id)}, while scope and stops judged ${JSON.stringify(targets)}`;
  // The one second spelling that is sent as it came is a UUID's, since a target may or may not ignore case.
  if (withSmallUuid(id) !== intent.item) yield `was sent as ${JSON.stringify(id)}, a second spelling`;
}
