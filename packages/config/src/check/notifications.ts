import { faultIf, prefixPaths, faultIfUnknown, type Fault } from '../faults.ts';
import { knownRoles } from '../roles.ts';
import type { Document } from '../schema/document.ts';

type Channel = Document['notifications'][string];

/** A channel for a misspelt name would stay silent, and nobody would notice. */
const audienceFaults = (document: Document, { roles, people, requesters }: Channel): Fault[] => [
  ...faultIf(
    roles.length === 0 && people.length === 0 && !requesters,
    [],
    'reaches nobody. Add `roles`, `people` or `requesters: true`.',
  ),
  ...roles.flatMap((role, index) => faultIfUnknown(['roles', index], 'role', role, knownRoles(document))),
  ...people.flatMap((person, index) =>
    faultIfUnknown(['people', index], 'person', person, Object.keys(document.people)),
  ),
];

/** Whoever reads a confirmation link can answer as the customer, so it goes to no channel that staff read. */
const confirmationLinkFaults = ({ type, roles, people, requesters }: Channel): Fault[] => [
  ...faultIf(
    type !== 'webhook',
    ['confirmation_links'],
    'needs `type: webhook`. Anyone who reads a Slack channel could confirm as the customer.',
  ),
  ...faultIf(
    !requesters || roles.length + people.length > 0,
    ['confirmation_links'],
    'needs `requesters: true`, and no `roles` or `people`. Give staff a channel of their own, or they could confirm as the customer.',
  ),
];

/** One account with two names could cast two votes, or approve under one name what it asked for under the other. */
function sharedAccountFaults({ people }: Document): Fault[] {
  const owners = new Map<string, string>();
  return Object.entries(people).flatMap(([name, { slack }]) => {
    if (!slack) return [];
    const owner = owners.get(slack.user) ?? name;
    owners.set(slack.user, owner);
    const message = `${slack.user} is already ${owner}. A Slack account can be only one person.`;
    return faultIf(owner !== name, ['people', name, 'slack', 'user'], message);
  });
}

export function validateNotifications(document: Document): Fault[] {
  const channelFaults = Object.entries(document.notifications).flatMap(([name, channel]) =>
    prefixPaths(
      ['notifications', name],
      [
        ...audienceFaults(document, channel),
        ...faultIf(
          channel.type === 'slack_app' && channel.requesters,
          ['requesters'],
          'a Slack app shows what is meant for staff. Name them under `people`, or use a webhook for customers.',
        ),
        ...(channel.confirmation_links ? confirmationLinkFaults(channel) : []),
      ],
    ),
  );
  return [...channelFaults, ...sharedAccountFaults(document)];
}
