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

/** What each workspace may import. */
const ALLOWED_IMPORTS = Object.fromEntries(
  LAYERS.flatMap((layer, index) => {
    const types = LAYERS.slice(0, index).flat();
    return layer.map((name) => [
      name,
      { types, code: types.filter((lower) => !TYPES_ONLY[name]?.includes(lower)) },
    ]);
  }),
);

const TESTS = ['**/*.test.ts', '**/*.contract.ts', '**/*.fixture.ts'];
const WORKSPACE_SOURCE = '{packages,services}/*/src/**/*.ts';
const SCRIPTS = ['{infra,scripts}/**/*.js', 'packages/client/build.js'];

const rulesNamed = (names, level = 'error') =>
  Object.fromEntries(names.match(/\S+/g).map((name) => [name, level]));

/** With the category `correctness`, these make up the recommended sets of ESLint and typescript-eslint. */
const RECOMMENDED = `
  no-array-constructor no-case-declarations no-empty no-fallthrough no-prototype-builtins no-regex-spaces
  no-unexpected-multiline no-useless-assignment no-var prefer-const prefer-rest-params prefer-spread
  preserve-caught-error typescript/no-empty-object-type typescript/no-explicit-any typescript/no-namespace
  typescript/no-require-imports typescript/no-unnecessary-type-constraint typescript/no-unsafe-function-type`;

/** The rules of the category `correctness` that need types, which tests do not declare. */
const TYPED_CORRECTNESS = `
  typescript/await-thenable typescript/no-array-delete typescript/no-base-to-string
  typescript/no-duplicate-type-constituents typescript/no-floating-promises typescript/no-for-in-array
  typescript/no-implied-eval typescript/no-meaningless-void-operator typescript/no-misused-spread
  typescript/no-redundant-type-constituents typescript/no-unsafe-unary-minus
  typescript/no-useless-default-assignment typescript/require-array-sort-compare
  typescript/restrict-template-expressions typescript/unbound-method`;

/** The rest of typescript-eslint's set `strict-type-checked`. */
const STRICT = `
  no-useless-constructor typescript/no-deprecated typescript/no-dynamic-delete typescript/no-extraneous-class
  typescript/no-generated-empty-object-type typescript/no-invalid-void-type typescript/no-misused-promises
  typescript/no-mixed-enums typescript/no-non-null-asserted-nullish-coalescing typescript/no-non-null-assertion
  typescript/no-unnecessary-boolean-literal-compare typescript/no-unnecessary-condition
  typescript/no-unnecessary-template-expression typescript/no-unnecessary-type-arguments
  typescript/no-unnecessary-type-assertion typescript/no-unnecessary-type-conversion
  typescript/no-unnecessary-type-parameters typescript/no-unsafe-argument typescript/no-unsafe-assignment
  typescript/no-unsafe-call typescript/no-unsafe-class-instance-assignment typescript/no-unsafe-enum-assignment
  typescript/no-unsafe-enum-comparison typescript/no-unsafe-member-access typescript/no-unsafe-return
  typescript/only-throw-error typescript/prefer-literal-enum-member typescript/prefer-promise-reject-errors
  typescript/prefer-reduce-type-parameter typescript/prefer-return-this-type
  typescript/related-getter-setter-pairs typescript/require-await typescript/unified-signatures
  typescript/use-unknown-in-catch-callback-variable`;

export default {
  plugins: ['typescript', 'import'],
  jsPlugins: ['./scripts/lint-imports.js'],
  options: { typeAware: true },
  categories: { correctness: 'error' },
  env: { builtin: true, node: true },
  rules: {
    ...rulesNamed(RECOMMENDED),
    ...rulesNamed(TYPED_CORRECTNESS, 'off'),
    'no-unused-vars': ['error', { ignoreRestSiblings: true }],
    'typescript/ban-ts-comment': ['error', { minimumDescriptionLength: 10 }],
    'import/no-cycle': ['error', { ignoreTypes: false }],
  },
  overrides: [
    { files: ['**/*.js'], rules: rulesNamed('no-redeclare no-undef') },
    {
      files: ['{packages,services}/**'],
      rules: {
        'imports/layers': ['error', ALLOWED_IMPORTS],
        // The published schemas and the product's manifest are data that belongs to no package.
        'imports/stay-in-package': ['error', ['schemas/', 'package.json']],
      },
    },
    {
      files: [WORKSPACE_SOURCE, ...SCRIPTS],
      excludeFiles: TESTS,
      rules: {
        ...rulesNamed(TYPED_CORRECTNESS + STRICT),
        'typescript/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
        'typescript/restrict-plus-operands': [
          'error',
          {
            allowAny: false,
            allowBoolean: false,
            allowNullish: false,
            allowNumberAndString: false,
            allowRegExp: false,
          },
        ],
        'typescript/return-await': ['error', 'error-handling-correctness-only'],
        // A `default` would silently take every case that is later added to the union.
        'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: false }],
      },
    },
    {
      files: ['packages/core/src/**/*.ts'],
      excludeFiles: TESTS,
      rules: {
        'no-restricted-imports': [
          'error',
          {
            patterns: [
              {
                group: ['node:*', 'node:*/*', '!node:crypto', '!node:path', '!node:path/*'],
                message: 'The core is pure.',
              },
            ],
          },
        ],
        'no-restricted-properties': [
          'error',
          { object: 'Date', property: 'now', message: 'Time arrives in the command.' },
          { object: 'Math', property: 'random', message: 'Randomness arrives in the command.' },
        ],
      },
    },
  ],
};
