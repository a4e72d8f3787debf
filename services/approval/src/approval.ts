import type { HttpService } from '@countersign/http';
import type { Views } from '@countersign/projections';

export interface Approval extends HttpService {
  readonly views: Views;
}
