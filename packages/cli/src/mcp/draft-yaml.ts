import type { JsonObject } from '@countersign/core';
import { draftYaml } from '../import/draft-yaml.ts';
import type { Draft, DraftAction } from './draft.ts';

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

export const yamlOf = ({ actions, leftOut }: Draft, name: string, connection: JsonObject): string =>
  draftYaml({
    comments: [
      ...HEADER,
      ...leftOut.map(({ tool, reason }) => `Left out ${JSON.stringify(tool)}. ${reason}`),
    ],
    connections: { [name]: { type: 'mcp', ...connection } },
    targets: [`${name}/**`],
    actions: actions.map((action) => ({
      name: action.name,
      definition: actionOf(name, action),
      comments: notesOn(action),
    })),
  });
