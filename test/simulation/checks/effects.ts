// Holds what the target did against what the log says that it did.
import { eventsOf, isOpen } from '../history.ts';
import { kernel } from '../kernel.ts';
import { WRITES } from '../rules.ts';

const isRuledOut = (proposal) => eventsOf(proposal, 'EffectRuledOut').length > 0;

function checkStatus({ history, target }, proposal) {
  const { id, intent, events } = proposal;
  const effect = target.effects.find(({ tag }) => tag === intent.tag);
  const done = events.find(({ status }) => status === 'executed');
  const undone = events.find(({ status }) => status !== 'executed' && !isOpen(status));
  if (done && !(effect?.step < done.step)) kernel.violate('P3', `${id} is executed, with no effect before.`);
  // A refusal of authority is a proposal apart, and a repeat of its request may later be let through.
  const isOwn = intent.proposals.length === 1 || eventsOf(proposal, 'ExecutionStarted').length > 0;
  if (undone && effect && isOwn && !isRuledOut(proposal))
    kernel.violate('P3', `${id} was ${undone.status}, yet ${intent.tag} took effect.`);
  const tripped = ({ trigger, setStep }) => trigger === 'late_effect' && setStep < done.step;
  if (done && undone && ![...history.stops.values()].some(tripped))
    kernel.violate('P3', `${id} succeeded after it was ${undone.status}, and no stop was set.`);
}

function* pairsOf(items) {
  for (const [index, second] of items.entries())
    for (const first of items.slice(0, index)) yield [first, second];
}

export function checkEffects(run) {
  const { history, target } = run;
  for (const proposal of history.proposals.values())
    if (proposal.intent.action in WRITES) checkStatus(run, proposal);

  const effects = target.effects.map(({ tag }) => {
    const intent = history.intents.get(tag);
    const shown = intent.proposals.find(({ review }) => review.request)?.review.observed.item?.value;
    // The one limit: an operator's "no effect" is believed, and the write may arrive after they looked.
    const isExcused = intent.proposals.some(isRuledOut);
    if (isExcused) kernel.note('race: effect after an operator ruled it out');
    return { ...intent, shown, isExcused };
  });
  for (const [first, second] of pairsOf(effects)) {
    const both = `${first.tag} and ${second.tag} both took effect`;
    if (first.tag === second.tag) kernel.violate('P3', `${first.tag} took effect twice.`);
    else if (first.isExcused || second.isExcused) continue;
    else if (first.operation === second.operation) kernel.violate('P3', `${both}, in one operation.`);
    else if (first.shown === second.shown && !WRITES[first.action].isUnseen)
      kernel.violate('P4', `${both}, against one state.`);
  }
  const capped = effects.filter(({ action, isExcused }) => action === 'capped' && !isExcused);
  if (capped.length > WRITES.capped.max) kernel.violate('P1', 'More took effect than the limit allows.');

  for (const { tag, proposals } of history.intents.values()) {
    if (proposals.filter(({ review }) => review.request).length > 1)
      kernel.violate('P3', `Repeating the request ${tag} made a second proposal.`);
  }
}
