import type { AccessRules } from '../connector.ts';
import { Certificates } from './certificates.ts';
import { secretPartsOf, validateAccess, type AccessCredential, type RouteSettings } from './schema.ts';

/** What `http` and `mcp` have in common before a connection is opened. */
export const ACCESS_RULES: AccessRules<RouteSettings, AccessCredential> = {
  secretPartsOf,
  usesTokens: ({ oauth, login }) => oauth !== undefined || login !== undefined,
  validate: validateAccess,
  checkFiles({ ca_file: authorityFile }, credential, folder) {
    new Certificates(folder, authorityFile).current(credential?.certificate);
  },
};
