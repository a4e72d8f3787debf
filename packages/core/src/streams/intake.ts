import type { AnyStreamKind } from '../stream.ts';

export const INTAKE_KINDS: readonly AnyStreamKind[] = [];
