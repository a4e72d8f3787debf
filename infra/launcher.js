// What the Kafka launcher and the cluster launcher have in common.
import { once } from 'node:events';

export const LOOPBACK = '127.0.0.1';

/** @param {string} text The value of `--port`. */
export function parsePort(text) {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new Error('--port takes a number from 0 to 65535.');
  return Number(text);
}

/**
 * Listens, by default on loopback, and returns the port. With port 0 the system picks a free one.
 * @param {import('node:net').Server} server
 * @param {number} port
 * @param {(code: string) => string} describeFailure Makes the error's message from a code such as EADDRINUSE.
 */
export async function listen(server, port, describeFailure, host = LOOPBACK) {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (cause);
    throw new Error(describeFailure(code ?? message), { cause });
  }
  return /** @type {import('node:net').AddressInfo} */ (server.address()).port;
}

/**
 * Resolves at the first of these signals. Later ones are ignored, so that they cannot cut the shutdown short.
 * @param {readonly NodeJS.Signals[]} signals
 * @returns {Promise<'interrupted'>}
 */
export const waitForSignal = (signals) =>
  new Promise((resolve) => {
    for (const signal of signals) process.on(signal, () => resolve('interrupted'));
  });

/** @param {unknown} error */
export function printError(error) {
  console.error(error instanceof Error ? error.message : error);
}

/**
 * Runs a launcher. A failure is printed without its stack, and sets the exit code.
 * @param {() => Promise<void>} main
 */
export async function runLauncher(main) {
  try {
    await main();
  } catch (error) {
    printError(error);
    process.exitCode = 1;
  }
}
