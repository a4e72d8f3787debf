import { APPROVAL_ROUTES } from '@countersign/approval';
import { CONSOLE_ROUTES } from '@countersign/console';
import { openApiDocument } from '@countersign/http';
import { PROPOSER_ROUTES } from '@countersign/proposer';
import { PACKAGE } from './version.ts';

/** The whole API, whichever services this process runs, since users see one origin. */
export const describeApi = (): object =>
  openApiDocument([...PROPOSER_ROUTES, ...CONSOLE_ROUTES, ...APPROVAL_ROUTES], PACKAGE.version);
