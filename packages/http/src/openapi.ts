import * as z from 'zod';
import { problemSchema } from './problem.ts';
import type { Access, Route } from './route.ts';

const WHO: Readonly<Record<Access, string>> = {
  agent: "an agent's token",
  starter: "an agent's token",
  person: "a person's token, or the token of a requester whom the proposal asks",
  customer: 'the token of a requester whom the proposal asks',
  staff: "a person's token",
  operator: 'the role operator',
  auditor: 'the role auditor',
  anyone: 'a token that may see the proposal',
};

type JsonSchema = z.core.JSONSchema.JSONSchema;

export function openApiDocument(routes: readonly Route<never>[], version: string): object {
  const schemas: Record<string, unknown> = {};
  /** Schemas with an id become shared components. */
  const convert = (schema: z.ZodType, io: 'input' | 'output'): JsonSchema => {
    const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io }));
    const { properties, $defs } = JSON.parse(
      text.replaceAll('#/$defs/', '#/components/schemas/'),
    ) as JsonSchema;
    Object.assign(schemas, $defs);
    return properties?.schema as JsonSchema;
  };
  const content = (type: string, schema: JsonSchema) => ({ content: { [type]: { schema } } });

  function describe(route: Route<never>): object {
    const replyType = route.repliesInLines ? 'application/jsonl' : 'application/json';
    const reply = content(replyType, convert(route.reply, 'output'));
    const query = route.query && convert(route.query, 'input');
    const text = { type: 'string' };
    return {
      operationId: route.name,
      summary: route.summary,
      description: `Needs ${WHO[route.access]}.`,
      parameters: [
        ...(route.path.includes('{id}') ? [{ name: 'id', in: 'path', required: true, schema: text }] : []),
        ...Object.entries(query?.properties ?? {}).map(([name, schema]) => ({ name, in: 'query', schema })),
        ...Object.entries(route.headers ?? {}).map(([name, description]) => ({
          name,
          in: 'header',
          description,
          schema: text,
        })),
      ],
      ...(route.body && { requestBody: content('application/json', convert(route.body, 'input')) }),
      responses: {
        200: { description: route.creates ? 'It existed already.' : 'Done.', ...reply },
        ...(route.creates && { 201: { description: 'Recorded.', ...reply } }),
        default: {
          description: 'Not taken.',
          ...content('application/problem+json', convert(problemSchema, 'output')),
        },
      },
    };
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase()] = describe(route);
  return {
    openapi: '3.1.0',
    info: { title: 'Countersign', version },
    security: [{ bearer: [] }],
    paths,
    components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } }, schemas },
  };
}
