import type { HttpService } from '@countersign/http';
import type { Views } from '@countersign/search';

/** The console runs in the approval service's process and signs with its key. */
export interface ConsoleContext extends HttpService {
  readonly views: Views;
}
