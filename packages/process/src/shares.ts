/**
 * Something scarce, such as sockets or bytes, that flows of work share. A flow is whatever must not be held up by the
 * others: one agent's writes to one connection, for example.
 *
 * What a flow holds cannot be taken back, and it may hold it for as long as a target hangs. So there is twice `size`
 * in all, and a flow gets more only while it holds less than an equal part of what is free. A flow that is alone
 * thus gets `size`, busy flows split `size` evenly, and the other half is there for newcomers. With a size of 256,
 * flows that hang one after another get 256, 86, 43, 26 and so on.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  constructor(size: number) {
    this.free = 2 * size;
  }

  /** The amount is not asked for, so that large work is never passed over for ever. It may overdraw by one piece. */
  hasRoomFor(flow: string): boolean {
    return (this.held.get(flow) ?? 0) * this.held.size < this.free;
  }

  take(flow: string, amount: number): void {
    const held = (this.held.get(flow) ?? 0) + amount;
    this.free -= amount;
    if (held > 0) this.held.set(flow, held);
    else this.held.delete(flow);
  }

  giveBack(flow: string, amount: number): void {
    this.take(flow, -amount);
  }
}
