import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const SERVICES = ['proposer', 'policy', 'approval', 'console', 'executor', 'projector'];

/**
 * The workspaces, lowest layer first. Each may import only from the layers below its own, so services never
 * import each other. A new workspace must be added here before it can import or be imported.
 */
const LAYERS = [
  ['core'],
  ['process', 'expressions'],
  ['store', 'bus', 'connectors'],
  ['log', 'config'],
  ['identity', 'rules', 'service', 'views'],
  ['targets', 'work'],
  ['search', 'audit'],
  ['containment', 'erasure'],
  ['http'],
  SERVICES,
  ['host'],
  ['cli', 'client'],
];

/** The lower workspaces from which these two may import types, but no code. */
const TYPES_ONLY = {
  // Only the host composes the services.
  cli: SERVICES,
  // The client runs without the server. Its build copies in the few parts of these three that it uses.
  client: LAYERS.flat().filter((name) => !['core', 'bus', 'process'].includes(name)),
};

const TESTS = ['**/*.test.ts', '**/*.contract.ts', '**/*.fixture.ts'];
const WORKSPACE_SOURCE = '{packages,services}/*/src/**/*.ts';
const SCRIPTS = ['{infra,scripts}/**/*.js', 'packages/client/build.js'];

// These are selectors because `no-restricted-imports` does not see `import()`.
const CODE_IMPORT =
  ':matches(ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration, ImportExpression)' +
  ':not([importKind=type], [exportKind=type])';
const TYPE_IMPORT = ':matches([importKind=type], [exportKind=type], TSImportType)';

const fromWorkspaceOtherThan = (names) => `[source.value=/^@countersign.(?!(${names.join('|')})(?![\\w-]))/]`;

function allowWorkspaceImports(files, { code, types }) {
  const message = 'This import goes against the layers that eslint.config.js lists.';
  return {
    files: [files],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: CODE_IMPORT + fromWorkspaceOtherThan(code), message },
        { selector: TYPE_IMPORT + fromWorkspaceOtherThan(types), message },
      ],
    },
  };
}

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((name) => {
    const below = LAYERS.slice(0, index).flat();
    return allowWorkspaceImports(`{packages,services}/${name}/src/**/*.ts`, {
      code: below.filter((lower) => !TYPES_ONLY[name]?.includes(lower)),
      types: below,
    });
  }),
);

export default defineConfig(
  globalIgnores(['**/dist/']),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: [WORKSPACE_SOURCE, ...SCRIPTS],
    ignores: TESTS,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ['tsconfig.json', 'services/console/src/inbox/browser/tsconfig.json'],
        tsconfigRootDir: import.meta.dirname,
      },
    },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      // A `default` would silently take every case that is later added to the union.
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: false },
      ],
    },
  },
  allowWorkspaceImports(WORKSPACE_SOURCE, { code: [], types: [] }),
  layerRules,
  {
    files: ['packages/core/src/**/*.ts'],
    ignores: TESTS,
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:(?!crypto|path)', message: 'The core is pure.' }] },
      ],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Time arrives in the command.' },
        { object: 'Math', property: 'random', message: 'Randomness arrives in the command.' },
      ],
    },
  },
);
