// Takes the place of undici, so the real HTTP connector talks to the model target.
import { kernel } from '../kernel.ts';

export class Pool {
  dispatch(options, handler) {
    kernel.network.dispatch(options, handler);
  }

  async destroy() {}
}

export default Pool;
