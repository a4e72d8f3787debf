import type { AnyStreamKind } from '../stream.ts';

export const DRILL_KINDS: readonly AnyStreamKind[] = [];
