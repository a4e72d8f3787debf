import { lookUp } from './faults.ts';
import type { Document } from './schema/document.ts';

const BUILT_IN_ROLES = ['approver', 'operator', 'auditor'];

export interface Identity {
  readonly name: string;
  /** What the identity provider said at sign-in. Empty for a token made on the command line. */
  readonly groups: readonly string[];
}

/** The roles that a person holds now. Nothing, if the configuration does not know them. */
export function rolesOf(document: Document, { name }: Identity): readonly string[] | undefined {
  return lookUp(document.people, name)?.roles;
}

export function knownRoles(document: Document): string[] {
  const held = Object.values(document.people).flatMap(({ roles }) => roles);
  return [...new Set([...BUILT_IN_ROLES, ...document.roles, ...held])];
}

export function countHolders(document: Document, role: string): number {
  return Object.values(document.people).filter(({ roles }) => roles.includes(role)).length;
}
