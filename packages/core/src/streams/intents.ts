import type { AnyStreamKind } from '../stream.ts';

export const INTENT_KINDS: readonly AnyStreamKind[] = [];
