import { TOKENS } from '@countersign/core';

const SIGNERS = ['proposer', 'policy', 'approval', 'executor', 'projector', 'admin'];

export const LOG_ID = 'simulated-log';

// Under the stand-in for signatures, both halves of a key are its signer's name.
export const keyOf = (signer) => ({ id: signer, signer, privateKey: signer });

export const KEYRING = {
  logId: LOG_ID,
  keys: new Map(SIGNERS.map((signer) => [signer, { signer, publicKey: signer }])),
};

export const tokenIdOf = (name) => `token_${name}`;

export const tokenOf = (name, kind) =>
  JSON.stringify({ kid: 'admin', kind, name, groups: [], tokenIds: [tokenIdOf(name)], expiresAtMs: null });

// A token counts only if the log issued it, so a simulated log begins with these, as the first release issued them.
const issuedTo = (kind) => (name) => ({
  tokenId: tokenIdOf(name),
  name,
  kind,
  expiresAtMs: null,
  issuedAtMs: 0,
  issuedWith: 'admin',
});
TOKENS.kind.initial.issued = [
  ...['bot', 'rival', 'reader'].map(issuedTo('agent')),
  ...['ann', 'ben', 'olga', 'opal'].map(issuedTo('person')),
];
