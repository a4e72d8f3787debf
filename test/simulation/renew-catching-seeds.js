// Rewrites catching-seeds.json. See docs/internals/simulation.md.
import { writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { loadSimulator } from './bundle.js';
import { MUTATIONS } from './mutations.js';

const simulate = await loadSimulator(MUTATIONS);
register('../support/typescript-hooks.js', import.meta.url);
const { findCatchingSeed } = await import('./catching.ts');

const seeds = {};
for (const name of Object.keys(MUTATIONS)) {
  seeds[name] = await findCatchingSeed(simulate, name);
  console.log(`${name}: ${seeds[name] ?? 'no seed catches it'}`);
}
writeFileSync(new URL('catching-seeds.json', import.meta.url), `${JSON.stringify(seeds, null, 2)}\n`);
