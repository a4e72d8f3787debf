import { InputError } from '@countersign/core';

/** Several hosts may stand between the @ and the ?, so this is not a URL that `new URL` can parse. */
const ADDRESS = /^(esdb(?:\+discover)?:\/\/)(?:([^:]*):(.*)@)?([^?@]+)(?:\?([^@]*))?$/;
const HOSTS = /^[\w.-]+(:\d{1,5})?(,[\w.-]+(:\d{1,5})?)*\/?$/;

export interface Address {
  /** Without the account, because the client quotes it in warnings and errors. */
  readonly connectionString: string;
  readonly hosts: string;
  readonly credentials: { readonly username: string; readonly password: string } | undefined;
  readonly namespace: string;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new InputError("Percent-encode the user name and password in the event store's URL.");
  }
}

export function parseAddress(url: string): Address {
  const [, scheme = '', username, password = '', hosts = '', query = ''] = ADDRESS.exec(url.trim()) ?? [];
  if (!HOSTS.test(hosts)) {
    throw new InputError(
      "The event store's URL should look like esdb://USER:PASSWORD@HOST:2113?namespace=NAME.",
    );
  }
  const forClient = query.split('&').filter((setting) => setting && !setting.startsWith('namespace='));
  return {
    connectionString: `${scheme}${hosts}${forClient.length > 0 ? '?' : ''}${forClient.join('&')}`,
    hosts,
    credentials:
      username === undefined ? undefined : { username: decode(username), password: decode(password) },
    namespace: new URLSearchParams(query).get('namespace') ?? '',
  };
}
