/** Runs work one piece at a time for each name, in the order in which it was given. */
export class Turns {
  private readonly latest = new Map<string, Promise<unknown>>();

  take<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
    const turn = this.latest.get(name)?.then(work, work) ?? work();
    this.latest.set(name, turn);
    const forget = () => this.latest.get(name) === turn && this.latest.delete(name);
    turn.then(forget, forget);
    return turn;
  }
}
