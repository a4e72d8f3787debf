import type { Command } from 'commander';

export const registerAuditCommands: (program: Command) => void = () => undefined;
