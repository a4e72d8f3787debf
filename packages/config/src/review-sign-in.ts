import type { Fault } from './faults.ts';
import type { Document } from './schema/document.ts';

export const reviewSignIn: (document: Document) => Fault[] = () => [];
