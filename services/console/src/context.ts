import type { Search } from '@countersign/search';
import type { HttpService } from '@countersign/http';

/** The console runs in the approval service's process and signs with its key. */
export interface ConsoleContext extends HttpService {
  readonly search: Search;
}
