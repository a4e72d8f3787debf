import { APPROVAL_ROUTES } from '@countersign/approval';
import { openApiDocument } from '@countersign/http';
import { PROPOSER_ROUTES } from '@countersign/proposer';
import { PACKAGE } from '../package.ts';

/** The whole API, whichever services this process runs, since users see one origin. */
export const describeApi = (): object =>
  openApiDocument([...PROPOSER_ROUTES, ...APPROVAL_ROUTES], PACKAGE.version);
