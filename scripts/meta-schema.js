// Compiles the meta-schema of JSON Schema 2020-12 in the build, so that the program need not at each start.
import { Ajv2020 } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';

function generateMetaValidator() {
  // The messages about a schema quote the rule that it broke, which only a verbose error holds.
  const ajv = new Ajv2020({ strict: false, verbose: true, code: { source: true, esm: true } });
  return standalone.default(ajv, {
    precompiledMetaValidator: 'https://json-schema.org/draft/2020-12/schema',
  });
}

/** @type {import('esbuild').Plugin} */
export const precompileMetaSchema = {
  name: 'precompile-meta-schema',
  setup(bundler) {
    bundler.onLoad({ filter: /expressions.src.arguments.precompiled\.ts$/ }, () => ({
      contents: generateMetaValidator(),
    }));
  },
};
