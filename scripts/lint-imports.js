// Two lint rules on where a workspace's files may import from. oxlint.config.js gives them their options.
import { dirname, join, relative } from 'node:path';

/**
 * @typedef {{ type: string, source?: { value?: unknown } | null, importKind?: string, exportKind?: string }} ImportNode
 * @typedef {{ path: string, isTypeOnly: boolean, file: string, workspace: string }} Import
 */

/**
 * A rule that judges every kind of import, including `import()` in code and in a type.
 * @template Options
 * @param {string} message
 * @param {(found: Import, options: Options) => boolean} isAllowed
 */
const importRule = (message, isAllowed) => ({
  meta: { schema: false },
  /** @param {{ cwd: string, filename: string, options: [Options], report(problem: object): void }} context */
  create(context) {
    const file = relative(context.cwd, context.filename);
    const [, workspace = ''] = file.split('/');
    /** @param {ImportNode} node */
    function check(node) {
      const path = node.source?.value;
      const isTypeOnly = node.type === 'TSImportType' || (node.importKind ?? node.exportKind) === 'type';
      if (typeof path === 'string' && !isAllowed({ path, isTypeOnly, file, workspace }, context.options[0]))
        context.report({ node, message });
    }
    return {
      ImportDeclaration: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
      ImportExpression: check,
      TSImportType: check,
    };
  },
});

/**
 * @param {Import} found
 * @param {Record<string, { code: string[], types: string[] }>} allowed
 */
function keepsToLayers({ path, isTypeOnly, workspace }, allowed) {
  const [scope, name = ''] = path.split('/');
  return scope !== '@countersign' || !!allowed[workspace]?.[isTypeOnly ? 'types' : 'code'].includes(name);
}

/**
 * @param {Import} found
 * @param {string[]} shared Paths from the root, which any package may reach.
 */
function staysInPackage({ path, file }, shared) {
  const own = `${file.split('/', 2).join('/')}/`;
  const target = join(dirname(file), path);
  return !path.startsWith('.') || [own, ...shared].some((start) => target.startsWith(start));
}

export default {
  meta: { name: 'imports' },
  rules: {
    layers: importRule('This import goes against the layers that oxlint.config.js lists.', keepsToLayers),
    'stay-in-package': importRule('Import another package by its name.', staysInPackage),
  },
};
