// A retired key signs nothing new, and a token counts only if the log issued it.
import { eventsOf } from '../history.ts';
import { kernel } from '../kernel.ts';

/** A key is retired 3 s after it is withdrawn, and a process may take 1 s to notice. Its own calls take 0.1 s. */
const MARGIN_MS = 1900;

function heldUpMs({ holdUps }, sinceMs, untilMs) {
  const overlapMs = (holdUp) => Math.min(holdUp.untilMs, untilMs) - Math.max(holdUp.fromMs, sinceMs);
  return holdUps.reduce((totalMs, holdUp) => totalMs + Math.max(0, overlapMs(holdUp)), 0);
}

export function checkKeys({ history }) {
  for (const { type, event, host, atMs, isSignedLate, followsLateSigner } of history.events) {
    const where = `${host.name}'s ${type} in ${event.stream}`;
    // A process does not read back what it has appended itself.
    if (followsLateSigner && followsLateSigner !== host)
      kernel.violate('keys', `${where} builds on an event that a retired key signed.`);
    if (!isSignedLate) continue;
    const withdrawal = eventsOf(history, 'KeysWithdrawn').find(({ data }) =>
      data.keyIds.includes(event.keyId),
    );
    if (heldUpMs(host, withdrawal.atMs, atMs) >= MARGIN_MS)
      kernel.note('limit: a process that was held up appended with a key that had been retired meanwhile');
    else kernel.violate('keys', `${where} is signed with the retired key ${event.keyId}.`);
  }
  for (const { who, route, answeredStep, refusal } of history.calls) {
    if (who === 'thief' && answeredStep && !['unauthenticated', 'configuration_inactive'].includes(refusal))
      kernel.violate('keys', `A token that the log never issued was admitted to ${route}.`);
  }
}
