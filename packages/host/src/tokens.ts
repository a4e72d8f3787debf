import { randomBytes } from 'node:crypto';
import { canonicalName, lookUp, slackCredentialIn, suggest, type Configuration } from '@countersign/config';
import {
  findIssued,
  ifDamaged,
  InputError,
  isoTime,
  isPasskeyId,
  listIssued,
  parseDurationMs,
  PASSKEYS,
  sha256,
  showsCredential,
  signInStream,
  TOKENS,
  TOKENS_END,
} from '@countersign/core';
import type { SignInEvent, TokenEvent } from '@countersign/core';
import { mintToken, TokenVerifier } from '@countersign/identity';
import { randomId, REAL_WORLD } from '@countersign/process';
import type { Position } from '@countersign/store';
import type { Log } from './log.ts';
import { endSignIns, unexpiredSessions } from './sign-ins.ts';

const PAGE_SIZE = 500;
const UNLISTED_ID = /^((handoff|session)_[0-9a-f]{12}|slack_[0-9a-f]{24})$/;

const isoOrNull = (timeMs: number | null) => (timeMs === null ? null : isoTime(timeMs));

export async function createToken(log: Log, { document }: Configuration, name: string, ttl?: string) {
  const kind = lookUp(document.agents, name) ? 'agent' : lookUp(document.people, name) && 'person';
  if (!kind) {
    const known = Object.keys({ ...document.agents, ...document.people });
    throw new InputError(
      `The configuration has no agent or person ${JSON.stringify(name)}. ${suggest(name, known)}`,
    );
  }
  const tokenId = randomId(REAL_WORLD, 'token');
  const expiresAtMs = ttl === undefined ? null : REAL_WORLD.nowMs() + parseDurationMs(ttl);
  const { journal } = log.signer('admin');
  const identity = kind === 'agent' ? ({ kind } as const) : ({ kind, groups: [] } as const);
  const claims = { ...identity, name, tokenIds: [tokenId], expiresAtMs } as const;
  const token = await mintToken(claims, await journal.signingKey(), log.logId);
  await journal.record(TOKENS_END, (): TokenEvent[] => [
    { type: 'TokenIssued', data: { tokenId, name, kind, expiresAtMs, tokenHash: sha256(token) } },
  ]);
  return { id: tokenId, name, kind, expiresAt: isoOrNull(expiresAtMs), token };
}

/**
 * Makes a one-time sign-in link. Its secret is in the URL's fragment, which reaches no proxy's log and no link
 * preview.
 */
export async function createSignInLink(
  log: Log,
  { document }: Configuration,
  { name, origin, ttl }: { readonly name: string; readonly origin: string; readonly ttl: string },
) {
  if (!lookUp(document.people, name)) {
    const advice = suggest(name, Object.keys(document.people));
    throw new InputError(`The configuration has no person ${JSON.stringify(name)}. ${advice}`);
  }
  const secret = randomBytes(24).toString('base64url');
  const expiresAtMs = REAL_WORLD.nowMs() + parseDurationMs(ttl);
  const url = new URL(`/inbox/sign-in/link?as=${encodeURIComponent(name)}#${secret}`, origin).href;
  await log
    .signer('admin')
    .journal.record(signInStream(log.logId, name), (): SignInEvent[] => [
      { type: 'SignInLinkIssued', data: { name, linkHash: sha256(secret), expiresAtMs } },
    ]);
  return { name, url, expiresAt: isoOrNull(expiresAtMs) };
}

interface Listed {
  readonly id: string;
  readonly name: string;
  readonly kind: 'agent' | 'person' | 'passkey' | 'sign-in';
  readonly issuedAt: string;
  readonly expiresAt: string | null;
  readonly state: 'active' | 'revoked' | 'expired' | 'ended' | 'invited';
}

export async function listTokens({ reader }: Log): Promise<Listed[]> {
  const tokens = await reader.load(TOKENS);
  return listIssued(tokens).map(({ tokenId: id, name, kind, issuedAtMs, expiresAtMs }) => {
    const hasExpired = expiresAtMs !== null && expiresAtMs <= REAL_WORLD.nowMs();
    const state = tokens.revoked.has(id) ? 'revoked' : hasExpired ? 'expired' : 'active';
    return {
      id,
      name,
      kind,
      issuedAt: isoTime(issuedAtMs),
      expiresAt: isoOrNull(expiresAtMs),
      state,
    };
  });
}

/** A passkey does not expire, but the link that makes it does. */
export async function listPasskeys({ reader }: Log): Promise<Listed[]> {
  const [passkeys, { revoked }] = await Promise.all([reader.load(PASSKEYS), reader.load(TOKENS)]);
  return [...passkeys.values()]
    .sort((one, other) => one.invitedAtMs - other.invitedAtMs)
    .map(({ passkeyId: id, name, invitedAtMs, expiresAtMs, credential }) => {
      const unused = expiresAtMs <= REAL_WORLD.nowMs() ? 'expired' : 'invited';
      return {
        id,
        name,
        kind: 'passkey',
        issuedAt: isoTime(invitedAtMs),
        expiresAt: credential ? null : isoTime(expiresAtMs),
        state: revoked.has(id) ? 'revoked' : credential ? 'active' : unused,
      };
    });
}

/** A sign-in is listed until its time runs out. */
export async function listSignIns(log: Log): Promise<Listed[]> {
  const { revoked } = await log.reader.load(TOKENS);
  const sessions = await unexpiredSessions(log, REAL_WORLD.nowMs());
  return sessions.map(({ sessionId: id, name, startedAtMs, expiresAtMs, hasEnded, passkey }) => ({
    id,
    name,
    kind: 'sign-in',
    issuedAt: isoTime(startedAtMs),
    expiresAt: isoTime(expiresAtMs),
    state: revoked.has(id)
      ? 'revoked'
      : hasEnded || revoked.has(passkey?.passkeyId ?? '')
        ? 'ended'
        : 'active',
  }));
}

/** Handoffs and old sessions are in no list, so this reads the log backwards until an event shows the id. */
async function isInLog({ reader: { store } }: Log, id: string): Promise<boolean> {
  for (let before: Position | undefined; ;) {
    const page = await store.readAllBefore(before, PAGE_SIZE);
    if (page.some(({ event }) => showsCredential(event, id))) return true;
    if (page.length < PAGE_SIZE) return false;
    before = page.at(-1)?.position;
  }
}

/** The ids of the tokens, passkeys and sessions under exactly this name, once the sessions have ended. Undefined for a stranger. */
async function takeFromHolder(log: Log, name: string): Promise<string[] | undefined> {
  const listed = listIssued(await log.reader.load(TOKENS))
    .filter((token) => token.name === name)
    .map(({ tokenId }) => tokenId);
  // No session or passkey counts while its stream is damaged, and that must not keep tokens from being revoked.
  const passOverIfListed = ifDamaged((damage) => {
    if (listed.length === 0) throw damage;
    return undefined;
  });
  const passkeys = await log.reader.load(PASSKEYS).catch(passOverIfListed);
  listed.push(...(passkeys?.filter((passkey) => passkey.name === name).keys() ?? []));
  const sessionIds = await endSignIns(log, name).catch(passOverIfListed);
  return listed.length > 0 || sessionIds ? [...listed, ...(sessionIds ?? [])] : undefined;
}

/** A provider may show a name in capitals, though the person signs in under it in lower case. */
async function takeFromName(log: Log, name: string): Promise<string[] | undefined> {
  const exact = await takeFromHolder(log, name);
  const folded = canonicalName('email', name);
  // Two spellings of an address are one person, but two spellings of another name may be two.
  if (folded === name || (exact && !name.includes('@'))) return exact;
  const more = await takeFromHolder(log, folded);
  return more ? [...(exact ?? []), ...more] : exact;
}

async function idsFor(log: Log, what: string): Promise<string[] | undefined> {
  const verified = await new TokenVerifier(log.reader.keyring).read(what);
  if (verified) return [verified.claims.tokenIds[0]];
  if (findIssued(await log.reader.load(TOKENS), what)) return [what];
  if (isPasskeyId(what) && (await log.reader.load(PASSKEYS)).has(what)) return [what];
  if (UNLISTED_ID.test(what) && (await isInLog(log, what))) return [what];
  return takeFromName(log, what);
}

/** Only the configuration knows of Slack accounts. */
const slackIdsFor = ({ document }: Configuration, what: string): string[] =>
  Object.keys(document.people).flatMap((name) => {
    const id = slackCredentialIn(document, name);
    const isNamed = name === what || (what.includes('@') && name === canonicalName('email', what));
    return id !== undefined && (isNamed || id === what) ? id : [];
  });

/**
 * Takes a token itself, its id, or a name, which also covers that person's sign-ins and Slack account. Returns what is
 * now revoked.
 */
export async function revokeTokens(log: Log, what: string, configuration?: Configuration): Promise<string[]> {
  const recorded = await idsFor(log, what);
  const slackIds = configuration ? slackIdsFor(configuration, what) : [];
  const tokenIds = slackIds.length > 0 ? [...new Set([...(recorded ?? []), ...slackIds])] : recorded;
  if (!tokenIds)
    throw new InputError(
      'That is no token, id or name here, so nothing was revoked. See `countersign token list`.',
    );
  await log
    .signer('admin')
    .journal.record(TOKENS, ({ revoked }): TokenEvent[] =>
      tokenIds.every((id) => revoked.has(id)) ? [] : [{ type: 'TokensRevoked', data: { tokenIds } }],
    );
  return tokenIds.length > 0 ? tokenIds : ['unused sign-in links'];
}
