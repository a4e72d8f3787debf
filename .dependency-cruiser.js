// The rules on imports that need the whole graph of files. The layers of packages are in eslint.config.js.
export default {
  forbidden: [
    {
      name: 'no-circular-imports',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
    {
      name: 'no-relative-import-out-of-a-package',
      severity: 'error',
      from: { path: '^((?:packages|services)/[^/]+)/' },
      // The published schemas and the product's manifest are data that belongs to no package.
      to: { dependencyTypes: ['local'], pathNot: ['^$1/', '^schemas/', '^package\\.json$'] },
    },
  ],
  options: {
    // Type-only imports count too.
    tsPreCompilationDeps: true,
    // The layers already rule out a circle through two packages, so imports by package name are not followed.
    preserveSymlinks: true,
    exclude: '(^|/)(node_modules|dist)/',
    skipAnalysisNotInRules: true,
  },
};
