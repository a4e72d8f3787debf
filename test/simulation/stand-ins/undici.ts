// Takes the place of undici, so the real HTTP connector talks to the model target.
import { kernel } from '../kernel.ts';

export class Agent {
  dispatch(options, handler) {
    kernel.network.dispatch(options, handler);
  }

  async close() {}

  async destroy() {}
}

function notSimulated() {
  throw new Error('The simulator has no sockets, proxies or MCP servers.');
}

export const buildConnector = () => notSimulated;

export { notSimulated as Client, notSimulated as fetch };
