import { isJsonArray, isJsonObject, type ConfigurationPart, type Json } from '@countersign/core';

const SECTION = 'notifications.';

const lists = (list: Json | undefined, item: string) => isJsonArray(list) && list.includes(item);

/** The channels that tell operators of activations, each with where it leads. */
function announcersOf(parts: readonly ConfigurationPart[]): { name: string; destination: string }[] {
  return parts.flatMap(([path, json]) => {
    const entry = path.startsWith(SECTION) ? (JSON.parse(json) as Json) : null;
    if (!isJsonObject(entry)) return [];
    const { type, url, channel, roles, events } = entry;
    const takesEvent = events === undefined ? type === 'slack_app' : lists(events, 'configuration.activated');
    if (!takesEvent || !lists(roles, 'operator')) return [];
    return [{ name: path.slice(SECTION.length), destination: JSON.stringify([type, url, channel]) }];
  });
}

/** The channels that told operators of activations, where nothing will arrive any more. A new name silences none. */
export function silencedChannels(
  before: readonly ConfigurationPart[],
  after: readonly ConfigurationPart[],
): string[] {
  const remaining = new Set(announcersOf(after).map(({ destination }) => destination));
  return announcersOf(before).flatMap(({ name, destination }) => (remaining.has(destination) ? [] : name));
}
