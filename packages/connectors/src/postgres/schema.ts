import type { Json } from '@countersign/core';
import * as z from 'zod';
import { sizeSchema } from '../size.ts';
import { jsonSchema } from '../steps.ts';
import { maskQuoted } from './sql.ts';

export const URL_RULE = 'Write postgres://HOST:PORT/DATABASE. The user and password go in read and write.';
export const DATABASE_URL = /^postgres(ql)?:\/\/[^/@?#\s]+\/[^/@?#\s]+$/;

const ONE_DATA_STATEMENT = /^[\s(]*(select|with|values|table|insert|update|delete|merge|call)\b[^;]*;?\s*$/i;

export const settingsSchema = z.strictObject({
  url: z
    .string()
    .refine((text) => text.includes('${') || DATABASE_URL.test(text), URL_RULE)
    .describe('postgres://HOST:PORT/DATABASE, without a user or password.'),
  tls: z.boolean().optional().describe('Require TLS and verify the server. The default, except on loopback.'),
  ca_file: z
    .string()
    .optional()
    .describe("A PEM file with the authority that signed the server's certificate."),
  statements: z
    .record(
      z.string(),
      z
        .string()
        .refine(
          (sql) => !maskQuoted(sql).includes('{{'),
          'SQL is not a template. Write $1, and give params in the step.',
        )
        .refine(
          (sql) => ONE_DATA_STATEMENT.test(maskQuoted(sql)),
          'Write one statement that reads or changes rows. Join several changes with WITH.',
        ),
    )
    .describe('SQL by name, with $1, $2 and so on for its parameters.'),
  records_table: z
    .string()
    .regex(/^([a-z_][a-z\d_]*\.)?[a-z_][a-z\d_]*$/, 'Write TABLE or SCHEMA.TABLE in lower case.')
    .default('countersign_writes')
    .describe('The table that records each write, in the transaction that makes it.'),
  max_reply: sizeSchema.default('8MiB').describe('The most data that one statement may return.'),
});

export const credentialSchema = z.strictObject({
  user: z.string().min(1).describe('The role to sign in as.'),
  password: z.string().optional().describe("The role's password."),
});

export const stepSchema = z.strictObject({
  statement: z.string().describe("The name of one of the connection's statements."),
  params: z.array(jsonSchema).optional().describe('The values of $1, $2 and so on.'),
  rows: z
    .enum(['one', 'many'])
    .optional()
    .describe('How many rows the statement reads or changes. The default is one.'),
});

export type PostgresSettings = z.infer<typeof settingsSchema>;
export type PostgresCredential = z.infer<typeof credentialSchema>;
export type PostgresStep = z.infer<typeof stepSchema>;
export type Statement = {
  readonly sql: string;
  readonly params: readonly Json[];
  readonly rows: 'one' | 'many';
};
export type PostgresRequest = Statement & { readonly database: string; readonly statement: string };

export const sqlNamed = ({ statements }: PostgresSettings, name: string): string | undefined =>
  Object.hasOwn(statements, name) ? statements[name] : undefined;
