export * from './oidc-failures.ts';
export * from './oidc.ts';
export * from './principal.ts';
export * from './tokens.ts';
export * from './visibility.ts';
export * from './signed-votes.ts';
export * from './webauthn.ts';
