// Chooses how the connection signs in. Secrets are named, never copied, and no name comes from the document.
import { CONNECTOR_TYPES } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { listOf, objectOf, resolved, textOf, unlessBroken, type ApiDocument } from './document.ts';
import { identityOf, type Operation } from './operations.ts';
import { commonest, isUsableAddress } from './server.ts';

export interface Security {
  readonly read?: JsonObject;
  readonly write?: JsonObject;
  /** What to set, or why nothing could be drafted. */
  readonly remarks: readonly string[];
  /** The `identityOf` each parameter that holds a key. Agents must not set these. */
  readonly keyParameters: ReadonlySet<string>;
  /** Why the credential does not serve an operation, if it does not. */
  readonly reasonToRefuse: (operation: Operation) => string | undefined;
}

interface Naming {
  /** What the names of variables begin with. */
  readonly stem: string;
  readonly bearer: string | undefined;
}

const isHeaderName = (name: string) =>
  name !== '__proto__' &&
  CONNECTOR_TYPES.http?.credential.safeParse({ headers: { [name]: '' } }).success === true;

const variable = (name: string) => `\${${name}}`;

/** Takes the place of a variable at the start of the API's address, while another address is resolved against that. */
const STAND_IN = 'https://variable.invalid';

/** An address that the document gives, which may be relative to the API's. */
function addressAt(written: string | undefined, url: string): string | undefined {
  const [leading] = /^\$\{\w+\}/.exec(url) ?? [];
  const whole = leading ? STAND_IN + url.slice(leading.length) : url;
  const base = isUsableAddress(whole) ? `${whole.replace(/\/$/, '')}/` : undefined;
  if (!written || /[{}]/.test(written) || !URL.canParse(written, base)) return undefined;
  const { href } = new URL(written, base);
  if (!isUsableAddress(href)) return undefined;
  return leading && href.startsWith(`${STAND_IN}/`) ? leading + href.slice(STAND_IN.length) : href;
}

function tokenUrlOf({ flows }: JsonObject, url: string): string | undefined {
  const address = addressAt(textOf(objectOf(objectOf(flows).clientCredentials).tokenUrl), url);
  const isPrivate = /^(\$|https:|http:\/\/(127\.0\.0\.1|localhost|\[::1\])[:/])/.test(address ?? '');
  return isPrivate ? address : undefined;
}

/** Whether any flow gets its tokens from this operation. Hosts are not compared, since `--url` may name another. */
function issuesTokens({ method, path }: Operation, schemes: readonly JsonObject[], url: string): boolean {
  const pathOf = (written: string | undefined) =>
    addressAt(written, url)?.replace(/^(\$\{\w+\}|https?:\/\/[^/]+)|\/$/g, '');
  const own = pathOf(`.${path}`);
  return (
    method === 'post' &&
    own !== undefined &&
    schemes
      .flatMap(({ flows }) => Object.values(objectOf(flows)).map(objectOf))
      .some(({ tokenUrl, refreshUrl }) => [tokenUrl, refreshUrl].some((one) => pathOf(textOf(one)) === own))
  );
}

/** The header or query parameter that a scheme needs. `suffix` keeps apart the variables of several that go together. */
function carrierOf(scheme: JsonObject, stem: string, suffix: string) {
  const { type, in: place, name } = scheme;
  const kind = type === 'http' ? textOf(scheme.scheme)?.toLowerCase() : type;
  const carrier = (key: string, before: string, ending: string, holds: string) => {
    const named = `${stem}_${ending}${suffix}`;
    const isInQuery = kind === 'apiKey' && place === 'query';
    return { isInQuery, key, value: before + variable(named), remark: `Set ${named} to ${holds}.` };
  };
  if (kind === 'bearer' || kind === 'oauth2' || kind === 'openIdConnect')
    return carrier('authorization', 'Bearer ', 'TOKEN', 'the bearer token');
  if (kind === 'basic') return carrier('authorization', 'Basic ', 'BASIC', 'user:password in base64');
  if (kind !== 'apiKey' || typeof name !== 'string' || !isHeaderName(name)) return undefined;
  if (place === 'cookie') return carrier('cookie', `${name}=`, 'KEY', `the cookie ${name}`);
  if (place === 'query') return carrier(name, '', 'KEY', `the query parameter ${name}`);
  return carrier(name.toLowerCase(), '', 'KEY', `the whole value of the header ${name}`);
}

export function securityOf(
  document: ApiDocument,
  operations: readonly Operation[],
  url: string,
  { stem, bearer }: Naming,
): Security {
  const declared = Object.entries(objectOf(objectOf(document.root.components).securitySchemes));
  const schemes = new Map(
    declared.map(([name, scheme]) => [name, unlessBroken(() => resolved(document, scheme)) ?? {}]),
  );
  const schemeNamed = (name: string) => schemes.get(name) ?? {};
  const keyParameters = new Set(
    [...schemes.values()]
      .filter(({ type }) => type === 'apiKey')
      .map(({ name, in: place }) => identityOf({ name: textOf(name) ?? '', in: textOf(place) ?? '' })),
  );
  const reasonToHide = (operation: Operation) =>
    issuesTokens(operation, [...schemes.values()], url)
      ? 'It issues tokens, with which an agent could go around Countersign.'
      : undefined;
  if (bearer !== undefined) {
    const credential = { headers: { authorization: `Bearer ${variable(bearer)}` } };
    return {
      read: credential,
      write: credential,
      keyParameters,
      remarks: [],
      reasonToRefuse: reasonToHide,
    };
  }

  // Each of an operation's requirements is enough, and names schemes that are all needed.
  const requirementsOf = ({ definition }: Operation) =>
    listOf(definition.security ?? document.root.security).map(objectOf);
  const canMeet = (names: readonly string[]) =>
    names.length > 0 && names.every((name) => carrierOf(schemeNamed(name), stem, ''));
  const isBasic = (names: readonly string[]) =>
    Number(names.some((name) => schemeNamed(name).scheme === 'basic'));
  const usableAmong = (lists: readonly string[][]) =>
    lists
      .filter(canMeet)
      .toSorted((left, right) => isBasic(left) - isBasic(right))
      .map((names) => JSON.stringify(names.toSorted()));
  const isStated = operations.some(
    ({ definition }) => (definition.security ?? document.root.security) !== undefined,
  );
  const candidates = isStated
    ? operations.map((operation) => usableAmong(requirementsOf(operation).map(Object.keys)))
    : [usableAmong([...schemes.keys()].map((name) => [name]))];
  const chosen = JSON.parse(commonest(candidates) ?? '[]') as string[];

  const client = chosen.find((name) => tokenUrlOf(schemeNamed(name), url));
  const tokenUrl = client === undefined ? undefined : tokenUrlOf(schemeNamed(client), url);
  const carriers = chosen
    .filter((name) => name !== client)
    .flatMap((name, index) => carrierOf(schemeNamed(name), stem, index > 0 ? `_${index + 1}` : '') ?? [])
    .filter(({ key }) => !tokenUrl || key !== 'authorization');

  function carried(place: 'headers' | 'query'): JsonObject {
    const here = carriers.filter(({ isInQuery }) => isInQuery === (place === 'query'));
    return here.length > 0 ? { [place]: Object.fromEntries(here.map(({ key, value }) => [key, value])) } : {};
  }

  function credentialFor(callers: readonly Operation[]): JsonObject | undefined {
    const needed = callers.flatMap(
      (one) => requirementsOf(one).find((named) => named[client ?? ''])?.[client ?? ''] ?? [],
    );
    const scopes = [...new Set(needed)].filter(
      (scope) => typeof scope === 'string' && /^[^\s{}"\\]+$/.test(scope),
    );
    const ids = {
      client_id: variable(`${stem}_CLIENT_ID`),
      client_secret: variable(`${stem}_CLIENT_SECRET`),
    };
    if (chosen.length === 0) return undefined;
    return {
      ...carried('headers'),
      ...carried('query'),
      ...(tokenUrl && { oauth: { token_url: tokenUrl, ...ids, ...(scopes.length > 0 && { scopes }) } }),
    };
  }

  return {
    read: credentialFor(operations.filter(({ method }) => method === 'get')),
    write: credentialFor(operations.filter(({ method }) => method !== 'get')),
    keyParameters,
    remarks: [
      ...carriers.map(({ remark }) => remark),
      ...(tokenUrl
        ? [`Set ${stem}_CLIENT_ID and ${stem}_CLIENT_SECRET, which are sent to ${tokenUrl}.`]
        : []),
      ...(!tokenUrl && chosen.some((name) => objectOf(schemeNamed(name).flows).clientCredentials)
        ? [
            "The document's tokenUrl is no https address, so that token is not renewed. To have it renewed, add `oauth` to the connection.",
          ]
        : []),
      ...(chosen.length === 0
        ? ['No credential is drafted. If the API takes a bearer token, pass --bearer.']
        : []),
    ],
    reasonToRefuse(operation) {
      const needs = requirementsOf(operation).map(Object.keys);
      if (needs.length === 0 || needs.some((names) => names.every((name) => chosen.includes(name))))
        return reasonToHide(operation);
      const named = needs
        .map((names) => names.map((name) => JSON.stringify(name)).join(' with '))
        .join(' or ');
      return needs.some(canMeet)
        ? `It needs another credential, ${named}. Import it apart from the others, with --only.`
        : `It needs the credential ${named}, which cannot be drafted. Import it with --bearer, and then edit the connection.`;
    },
  };
}
