import type { Search } from '@countersign/search';
import type { ServiceContext } from '@countersign/service';

/** A service that can also search for proposals, as it must to say what a stop covers. */
export interface SearchingContext extends ServiceContext {
  readonly search: Search;
}
