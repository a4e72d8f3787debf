import type { ServiceContext } from '@countersign/service';
import type { Cursors } from '@countersign/views';
import { OpenWork } from '@countersign/work';

/** Publishing and sweeping sign nothing, so any process on the in-process bus can do both for itself. */
export interface Projector extends Omit<ServiceContext, 'journal' | 'key'> {
  readonly openWork: OpenWork;
  /** This process's views, to which the relay hands the events that it reads. */
  readonly followers: readonly Pick<OpenWork, 'hear'>[];
  readonly cursors: Cursors;
  readonly busIsDurable: boolean;
}
