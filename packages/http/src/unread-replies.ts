import type { Refusal } from '@countersign/core';
import type { FastifyReply } from 'fastify';

export const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** Counts the large replies that each caller has yet to read, since they stay in memory until it does. */
export class UnreadReplies {
  private readonly bytesByCaller = new Map<string, number>();

  constructor(private readonly maxBytes: number) {}

  add(caller: string, reply: FastifyReply, bytes: number): void {
    if (reply.raw.destroyed) return;
    this.change(caller, bytes);
    reply.raw.once('close', () => this.change(caller, -bytes));
  }

  refuse(caller: string): Refusal | undefined {
    if ((this.bytesByCaller.get(caller) ?? 0) <= this.maxBytes) return undefined;
    return {
      code: 'overloaded',
      message: 'Too many bytes of replies wait for you to read them. Try again shortly.',
    };
  }

  private change(caller: string, bytes: number): void {
    const total = (this.bytesByCaller.get(caller) ?? 0) + bytes;
    if (total === 0) this.bytesByCaller.delete(caller);
    else this.bytesByCaller.set(caller, total);
  }
}
