// A retired key signs nothing new that counts, and a token counts only if the log issued it.
import { eventsOf, FORGER } from '../history.ts';
import { kernel } from '../kernel.ts';

/** A key is retired 3 s after it is withdrawn, and a process may take 1 s to notice. Its own calls take 0.1 s. */
const MARGIN_MS = 1900;

function heldUpMs({ holdUps }, sinceMs, untilMs) {
  const overlapMs = (holdUp) => Math.min(holdUp.untilMs, untilMs) - Math.max(holdUp.fromMs, sinceMs);
  return holdUps.reduce((totalMs, holdUp) => totalMs + Math.max(0, overlapMs(holdUp)), 0);
}

/** Whoever appends after void events must have passed over each, and says so. */
function checkPassedOver({ history, log }) {
  const voidIds = new Set(history.voidEvents.map(({ event }) => event.id));
  for (const { type, event, host } of history.events) {
    const earlier = log.streamOf(event.stream).slice(0, event.revision);
    const voidCount = earlier.length - 1 - earlier.findLastIndex((stored) => !voidIds.has(stored.event.id));
    if ((event.data.followsVoid ?? 0) !== voidCount)
      kernel.violate('keys', `${host.name}'s ${type} in ${event.stream} builds on a void event.`);
    else if (voidCount > 0) kernel.note('void: passed over');
  }
}

export function checkKeys(run) {
  const { history } = run;
  if (history.voidEvents.length > 0) checkPassedOver(run);
  for (const { type, event, host, atMs, isPublished } of history.voidEvents) {
    const where = `${host.name}'s ${type} in ${event.stream}`;
    if (isPublished) kernel.violate('keys', `${where} is void, and was published.`);
    if (host === FORGER) continue;
    const withdrawal = eventsOf(history, 'KeysWithdrawn').find(({ data }) =>
      [event.keyId, event.data.dependsOnKey].some((id) => data.keyIds.includes(id)),
    );
    if (heldUpMs(host, withdrawal.atMs, atMs) < MARGIN_MS)
      kernel.violate('keys', `${where} is signed with the retired key ${event.keyId}.`);
  }
  for (const { who, route, answeredStep, refusal } of history.calls) {
    if (who === 'thief' && answeredStep && !['unauthenticated', 'configuration_inactive'].includes(refusal))
      kernel.violate('keys', `A token that the log never issued was admitted to ${route}.`);
  }
}
