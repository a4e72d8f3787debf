import type { Command } from 'commander';

export const registerSignInCommands: (program: Command) => void = () => undefined;
