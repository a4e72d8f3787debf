import type { Views } from '@countersign/search';
import type { ServiceContext } from '@countersign/service';

/** Publishing and sweeping sign nothing, so any process on the in-process bus can do both for itself. */
export interface Projector extends Omit<ServiceContext, 'journal' | 'key'> {
  readonly views: Views;
  readonly busIsDurable: boolean;
}
