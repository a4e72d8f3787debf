import type { Fault } from './faults.ts';
import type { Document } from './schema/document.ts';

export const reviewNotifications: (document: Document) => Fault[] = () => [];
