import { randomUUID } from 'node:crypto';
import { startStandIn } from './stand-in.ts';

export { startStandIn };

const realUrl = process.env.EVENTSTORE_URL;

/** For titles, so that a report says which one a test ran against. */
export const EVENT_STORE_NAME = realUrl ? 'a real EventStoreDB server' : 'the EventStoreDB stand-in';

/** An empty log: on the server that `EVENTSTORE_URL` names, or else on a new EventStoreDB stand-in. */
export async function eventStoreForTests() {
  const standIn = realUrl ? undefined : await startStandIn();
  const server = standIn?.url ?? realUrl;
  return {
    url: `${server}${server.includes('?') ? '&' : '?'}namespace=test-${randomUUID()}`,
    standIn,
    stop: async () => standIn?.stop(),
  };
}
