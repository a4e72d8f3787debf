import { loadConfiguration } from '@countersign/config';
import { logInToMcp, type CredentialUse } from '@countersign/connectors';
import { InputError, messageOf } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import { connectionsToLogIn, loginsFolderOf, loginsWanted } from '@countersign/host/logins';
import { withLoginDialog } from './terminal/login-dialog.ts';
import { print } from './terminal/text.ts';

export type LoginOptions = LocalOptions & { readonly for?: CredentialUse };

const NO_REFRESH = 'The server gave no refresh token, so you must log in again when this token expires.';

export async function logIn(name: string, options: LoginOptions): Promise<void> {
  const configuration = await loadConfiguration(options.config);
  const uses = loginsWanted(options, configuration, name, options.for);
  const connections = connectionsToLogIn(options, configuration, process.env, uses);
  await withLoginDialog(async (dialogFor) => {
    for (const use of uses) {
      const connection = {
        use,
        credential: connections.credentialOf(name, use) ?? {},
        ...connections.openingOf(name),
      };
      const { canRefresh } = await logInToMcp(connection, dialogFor(`${name} to ${use}`)).catch(
        (error: unknown) => {
          throw new InputError(`Cannot log in to ${name}. ${connections.scrub(messageOf(error))}`);
        },
      );
      print(
        `Logged in to ${name} for ${use}. The tokens are in ${loginsFolderOf(options)}.`,
        ...(canRefresh ? [] : [NO_REFRESH]),
      );
    }
  });
}
