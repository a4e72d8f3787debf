import type { AnyStreamKind } from '../stream.ts';

export const CHECKPOINT_KINDS: readonly AnyStreamKind[] = [];
