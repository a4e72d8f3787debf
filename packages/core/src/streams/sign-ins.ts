import type { AnyStreamKind } from '../stream.ts';

export const SIGN_IN_KINDS: readonly AnyStreamKind[] = [];
