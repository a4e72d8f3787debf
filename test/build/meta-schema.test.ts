import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dialectOf } from '../../packages/expressions/src/arguments/dialects.ts';
import { metaSchemaErrors } from '../../packages/expressions/src/arguments/validator.ts';
import { precompileMetaSchema } from '../../scripts/meta-schema.js';
import { ROOT } from '../support/program.ts';

async function buildPrecompiled() {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['packages/expressions/src/arguments/precompiled.ts'],
    plugins: [precompileMetaSchema],
    bundle: true,
    format: 'cjs',
    write: false,
  });
  const module = {};
  compileFunction(outputFiles[0].text, ['module'])(module);
  return module.exports;
}

test('the precompiled meta-schema finds the same errors as one that is compiled at the start', async () => {
  const { precompiledMetaValidator: validate } = await buildPrecompiled();
  const dialect = dialectOf();
  // `compileArguments` takes `$schema` away first.
  const keyword = fc.constantFrom(...dialect.keywords.filter((name) => name !== '$schema'));
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(true, null, -1, 0, 1.5, 2, 'string', '(', ['a'], ['a', 'a'], []),
      tie('schema'),
      fc.array(tie('schema'), { maxLength: 2 }),
    ),
  }));
  const verdicts = new Set();
  const agree = (candidate) => {
    verdicts.add(validate(candidate));
    expect(validate.errors ?? []).toEqual(metaSchemaErrors(candidate, dialect));
  };
  fc.assert(fc.property(schema, agree), { seed: 1, numRuns: 1000 });
  expect(verdicts).toEqual(new Set([true, false]));
});
