import { HIDDEN_CHARACTER, type JsonObject } from '@countersign/core';
import { Document, isScalar, visit, type Scalar, type YAMLMap } from 'yaml';
import { visible } from '../terminal/text.ts';
import type { Draft, DraftAction } from './draft.ts';

/** Each line stays one line of comment, whatever it quotes. */
const commentOf = (lines: readonly string[]) => lines.map((line) => ` ${visible(line)}`.trimEnd()).join('\n');

const HEADER = [
  "Drafted from an MCP server's tool list. As it stands, every call waits for a person.",
  'Descriptions and schemas are what the server said, and your agent will read them. Review them first.',
  '',
  'Each action is its own target, so its writes take turns and an unknown outcome holds up its next.',
  'Name what each one touches instead, such as file/{{ args.path }}, and narrow the targets of the agent.',
];

const actionOf = (connection: string, { name, tool, description, claimsToRead, args }: DraftAction) => ({
  description,
  effect: claimsToRead ? 'read' : 'irreversible',
  connection,
  args,
  target: `${connection}/${name}`,
  apply: { tool, arguments: '{{ args }}' },
  recovery: claimsToRead
    ? undefined
    : { owner: 'operator', instructions: 'Reverse it by hand at the target.' },
});

const notesOn = ({ claimsToRead, notes }: DraftAction) => [
  claimsToRead
    ? 'The server claims that this only reads. If it can change anything, make it irreversible.'
    : 'No `observe` yet: reviewers see no state, and a change made while it waits goes unnoticed.',
  ...notes,
];

/** Names are safe here, since they hold only letters, digits and `_.-`. */
function policyText({ actions }: Draft): string {
  const reads = actions.filter(({ claimsToRead }) => claimsToRead).map(({ name }) => `'${name}'`);
  const rule = [
    '  # To let reads run at once, check this list and then uncomment the rule.',
    '  # - name: reads',
    `  #   when: "action.name in [${reads.join(', ')}]"`,
    '  #   then: allow',
  ];
  return ['# With no rule, one approver is asked.', 'policy:', ...(reads.length > 0 ? rule : []), ''].join(
    '\n',
  );
}

const escaped = (character: string) =>
  character === '\n' ? character : `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;

export function yamlOf(draft: Draft, name: string, connection: JsonObject): string {
  const { actions, leftOut } = draft;
  const document = new Document(
    {
      version: 1,
      agents: { assistant: { actions: actions.map((action) => action.name), targets: [`${name}/**`] } },
      people: { reviewer: { roles: ['approver', 'operator'] } },
      connections: { [name]: { type: 'mcp', ...connection } },
      actions: new Map(actions.map((action) => [action.name, actionOf(name, action)])),
    },
    { aliasDuplicateObjects: false },
  );
  const omissions = leftOut.map(({ tool, reason }) => `Left out ${JSON.stringify(tool)}. ${reason}`);
  document.commentBefore = commentOf([...HEADER, ...omissions]);
  const { items } = document.get('actions') as YAMLMap<Scalar>;
  for (const [index, { key }] of items.entries()) {
    key.commentBefore = commentOf(notesOn(actions[index] as DraftAction));
    key.spaceBefore = index > 0;
  }
  visit(document, (_, node) => {
    if (!isScalar(node) || typeof node.value !== 'string') return;
    // Only double quotes can hold an escape, and keep `<<` from merging.
    if (node.value === '<<' || visible(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
  });
  // A reviewer must be able to see all that the model will read.
  const text = document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(HIDDEN_CHARACTER, escaped);
  return `${text}\n${policyText(draft)}`;
}
