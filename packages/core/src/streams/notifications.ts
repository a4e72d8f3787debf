import type { AnyStreamKind } from '../stream.ts';

export const NOTIFICATION_KINDS: readonly AnyStreamKind[] = [];
