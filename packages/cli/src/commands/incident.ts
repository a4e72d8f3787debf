import type { Command } from 'commander';

export const registerIncidentCommands: (program: Command) => void = () => undefined;
