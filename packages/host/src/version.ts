import manifest from '../../../package.json' with { type: 'json' };

export const PACKAGE = { version: manifest.version, description: manifest.description };
