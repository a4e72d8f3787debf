import type { Command } from 'commander';

export const registerTypesCommands: (program: Command) => void = () => undefined;
