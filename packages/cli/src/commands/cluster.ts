import type { Command } from 'commander';

export const registerClusterCommands: (program: Command) => void = () => undefined;
