// Holds the target's effects against each other. One that was overlooked, within a limit of P9, binds nothing.
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';
import { promiseBrokenBy } from './spelling.ts';

export function* pairsOf(items) {
  for (const [index, second] of items.entries())
    for (const first of items.slice(0, index)) yield [first, second];
}

function* faultsInPair(first, second) {
  const [one, other] = [first.write.proposal, second.write.proposal];
  const { action, operation } = one.intent;
  const isSameThing = first.write.thing === second.write.thing;
  if (one === other && first.write.wasRepeated && first.write.answer?.status === 429)
    return kernel.note('limit: a write that was rate-limited behind a repeating proxy was sent again');
  if (one.stream === other.stream || (operation && operation === other.intent.operation))
    yield ['P3', 'in one operation'];
  const hasMoved = first.change && first.change.value !== first.before.value;
  if (isSameThing && hasMoved && second.write.recheck?.step < first.step) yield ['P4', 'against one state'];
  const { max, isCappedPerItem } = WRITES[action];
  if (max === 1 && other.intent.action === action && (isSameThing || !isCappedPerItem))
    yield ['P1', 'although the limit allows one'];
}

export function checkEffects({ history, target }) {
  for (const [first, second] of pairsOf(target.effects.filter(({ isOverlooked }) => !isOverlooked))) {
    const intents = [first, second].map(({ write }) => write.proposal.intent);
    for (const [promise, how] of faultsInPair(first, second)) {
      const fault = `${first.write.tag} and ${second.write.tag} both took effect, ${how}.`;
      kernel.violate(promiseBrokenBy(intents, promise), fault);
    }
  }
  for (const { tag, key, proposals } of history.intents.values()) {
    if (key && proposals.filter(({ review }) => review.request).length > 1)
      kernel.violate('P3', `Repeating the request ${tag} made a second proposal.`);
  }
}
