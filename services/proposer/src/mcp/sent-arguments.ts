import { isJsonObject, type Json, type JsonObject } from '@countersign/core';

/**
 * A tool call's arguments as they were sent. The SDK never sees them: its copy would silently lose a key named
 * `__proto__`, and it would keep them for as long as the call waits.
 */
export class SentArguments {
  isInUse = false;

  constructor(
    private value: Json | undefined,
    private readonly onDone: () => void,
  ) {}

  /** Lends them to one piece of work, and then forgets them. */
  async use<Value>(work: (args: Json) => Promise<Value>): Promise<Value> {
    this.isInUse = true;
    try {
      return await work(this.value === undefined ? {} : this.value);
    } finally {
      [this.value, this.isInUse] = [undefined, false];
      this.onDone();
    }
  }
}

export function splitArguments(message: JsonObject): { rest: JsonObject; args: Json | undefined } {
  const { method, params } = message;
  if (method !== 'tools/call' || !isJsonObject(params)) return { rest: message, args: undefined };
  const args = params.arguments;
  // Arguments of another kind stay, so that the SDK refuses them.
  return { rest: isJsonObject(args) ? { ...message, params: { ...params, arguments: {} } } : message, args };
}
