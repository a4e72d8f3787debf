import type { Views } from '@countersign/projections';
import type { ServiceContext } from '@countersign/runtime';

/** Publishing and sweeping sign nothing, so any process on the in-process bus can do both for itself. */
export interface Projector extends Omit<ServiceContext, 'journal' | 'key'> {
  readonly views: Views;
  readonly busIsDurable: boolean;
}
