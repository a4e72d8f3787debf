import * as z from 'zod';
import { documentSchema } from './schema/document.ts';

/** For editors. It cannot check a step against its connection's type, or any reference; `check` does. */
export const configurationJsonSchema = (): object => ({
  title: 'Countersign configuration',
  patternProperties: { '^x-': { description: 'A place for YAML anchors.' } },
  ...z.toJSONSchema(documentSchema, { io: 'input' }),
});
