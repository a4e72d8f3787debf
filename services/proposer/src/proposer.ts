import type { HttpService } from '@countersign/http';
import type { ConnectionPool } from '@countersign/resolver';

export interface Proposer extends HttpService {
  readonly connections: ConnectionPool;
}
