import type { Command } from 'commander';

export const registerMcpCommands: (program: Command) => void = () => undefined;
