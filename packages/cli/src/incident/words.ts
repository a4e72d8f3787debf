import type { IncidentView } from '@countersign/console';

/** Makes a value safe for where the words will be shown. */
type Quote = (text: string) => string;

export const countOfEffects = (count: number): string => (count === 1 ? '1 effect' : `${count} effects`);

export const STATUS_WORDS = { executed: 'executed', executing: 'in flight', unknown: 'unknown' };

export function describeStop({ stopId, agent, action }: IncidentView, quote: Quote): string {
  if (!stopId) return 'This incident stopped nothing, so more effects may follow.';
  const parts = [agent && `agent ${quote(agent)}`, action && `action ${quote(action)}`].filter(Boolean);
  const resume = quote(`countersign resume ${stopId}`);
  return `Stopped writes for ${parts.join(', ') || 'everything'}. To lift the stop: ${resume}`;
}

export function describeOwners({ owners, effects }: IncidentView, quote: Quote): string[] {
  const lines = owners.flatMap(({ owner, effectCount, channels, brokenChannels }) => {
    const who = `${quote(owner)} (${countOfEffects(effectCount)})`;
    return [
      channels.length > 0
        ? `A notice to ${who} is on its way through ${channels.map(quote).join(', ')}.`
        : `No channel reaches ${who}. Tell them yourself.`,
      ...brokenChannels.map(
        ({ channel, fault }) => `The channel ${quote(channel)} sends nothing: ${quote(fault)}`,
      ),
    ];
  });
  const ownerless = effects.filter(({ owner }) => owner === null).length;
  const nobody = `No recovery owner is configured for ${countOfEffects(ownerless)}, so nobody is told.`;
  return ownerless > 0 ? [...lines, nobody] : lines;
}

/** Says which effects the list leaves out. */
export function describeGaps({ omitted, untrusted }: IncidentView, quote: Quote): string[] {
  const unverified = untrusted.map(quote).join(', ');
  return [
    ...(omitted > 0
      ? [`Not listed: ${countOfEffects(omitted)} from earlier. Narrow the range to see them.`]
      : []),
    ...(unverified ? [`The record of these does not verify, so check them by hand: ${unverified}`] : []),
  ];
}
