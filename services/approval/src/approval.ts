import type { HttpService } from '@countersign/http';
import type { Views } from '@countersign/search';

export interface Approval extends HttpService {
  readonly views: Views;
}
