import { isJsonObject } from '@countersign/core';
import { isJSONRPCRequest, type CallToolResult, type JSONRPCMessage } from '@modelcontextprotocol/client';

/**
 * The SDK rounds long numbers, and rejects a whole successful reply over one odd field. So our transports seal
 * each reply to a tool call: they wrap its raw bytes, as base64, in a result that the SDK accepts. The connector
 * unseals the bytes and reads them itself.
 */
export class SealedReplies {
  readonly #awaited = new Set<number>();

  expect(message: JSONRPCMessage | JSONRPCMessage[]): void {
    if (isJSONRPCRequest(message) && message.method === 'tools/call') this.#awaited.add(Number(message.id));
  }

  forget(id: number): void {
    this.#awaited.delete(id);
  }

  /** The text to give the SDK in place of this message. Undefined unless it answers a tool call. */
  seal(bytes: Buffer): string | undefined {
    const id = this.#awaited.size === 0 ? undefined : idOfReply(bytes);
    if (id === undefined || !this.#awaited.delete(id)) return undefined;
    const content = [{ type: 'text', text: bytes.toString('base64') }];
    return JSON.stringify({ jsonrpc: '2.0', id, result: { resultType: 'complete', content } });
  }
}

function idOfReply(bytes: Buffer): number | undefined {
  try {
    const message: unknown = JSON.parse(bytes.toString());
    if (!isJsonObject(message) || 'method' in message) return undefined;
    return typeof message.id === 'number' || typeof message.id === 'string' ? Number(message.id) : undefined;
  } catch {
    return undefined;
  }
}

export function unseal({ content: [block] }: CallToolResult): Buffer {
  if (block?.type !== 'text') throw new Error('The reply did not pass through our transport.');
  return Buffer.from(block.text, 'base64');
}
