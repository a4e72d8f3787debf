import type { Search } from '@countersign/search';
import type { HttpService } from '@countersign/http';

export interface Approval extends HttpService {
  readonly search: Search;
}
