import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { onTestFinished } from 'vitest';
import { readDocument } from './document.ts';
import { draftApi } from './draft.ts';
import { yamlOf } from './import.ts';

export const json = (schema) => ({ content: { 'application/json': { schema } } });
export const replying = (schema, more = {}) => ({ responses: { 200: { ...json(schema), ...more } } });
export const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const text = { type: 'string' };

/** Drafts the first of these files, and loads the draft. Nothing is served or sent. */
export async function draftFiles(files, options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-openapi-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const document = await readDocument(join(folder, Object.keys(files)[0]));
  const draft = draftApi(document, { name: 'api', prefix: '', ...options });
  const yaml = yamlOf(draft, 'api');
  writeFileSync(join(folder, 'countersign.yaml'), yaml);
  const { actions } = await loadConfiguration(join(folder, 'countersign.yaml'));
  return {
    ...draft,
    yaml,
    actions: Object.fromEntries(actions),
    reasons: Object.fromEntries(draft.leftOut.map(({ operation, reason }) => [operation, reason])),
  };
}

export function drafted(paths, { schemas, securitySchemes, ...more } = {}, options = {}) {
  const servers = [{ url: 'https://api.example/v1' }];
  const document = { openapi: '3.0.3', servers, paths, components: { schemas, securitySchemes }, ...more };
  return draftFiles({ 'api.json': JSON.stringify(document) }, options);
}

/** The action for a POST to `/x`. */
export const posting = async (operation, more?) =>
  (await drafted({ '/x': { post: operation } }, more)).actions.post_x;

export const accepts = (action, args) => action.argumentSchema.check(args).ok;
