import { RolledBackError } from '@countersign/core';

/** What `find_rollback` in `tables.ts` answers. */
export type Rollback = 'lost' | 'promoted' | 'restored';

const EXPLANATIONS: Record<Rollback, string> = {
  lost: 'an event that a process had seen is gone, as after a fail-over to a standby that was behind',
  promoted: 'this server was promoted from a standby, and the last append did not wait for a synchronous one',
  restored: 'its tables were restored from a dump',
};

export interface Sighting {
  readonly position: number;
  readonly id: string;
}

/**
 * The newest events that this process has seen. Every append and every read of the log's end makes sure that they are
 * still there, because after a fail-over other events may have taken their positions.
 */
export class Rollbacks {
  /** It stays until the process ends, since all that the process remembers may be of the log that is gone. */
  found: RolledBackError | undefined;
  /** An event is dropped only once a later one was seen beside it. Replies from two servers may overtake each other. */
  private readonly unconfirmed = new Set<Sighting>();

  /** The values for a statement, and a function that takes its answer and the newest event that it showed. */
  begin() {
    const asked = [...this.unconfirmed];
    return {
      values: [asked.map(({ position }) => position), asked.map(({ id }) => id)],
      end: (rollback: Rollback | null, newest?: Sighting): void => {
        if (rollback) {
          this.found ??= new RolledBackError(EXPLANATIONS[rollback]);
          return;
        }
        const kept = asked.reduce(
          (later, one) => (later && later.position > one.position ? later : one),
          newest,
        );
        for (const sighting of asked) this.unconfirmed.delete(sighting);
        if (kept) this.unconfirmed.add(kept);
      },
    };
  }

  /** The database has recorded the rollback, and must not be told again once `restore` has cleared it. */
  forget(): void {
    this.unconfirmed.clear();
  }
}
