import { dirname, resolve } from 'node:path';
import { hashJson, messageOf, type JsonObject } from '@countersign/core';
import { compileArguments, SchemaError } from '@countersign/expressions';
import * as z from 'zod';
import { findWarnings, validateDocument } from './check/document.ts';
import { validateExpressions } from './check/expressions.ts';
import type { Action, Configuration } from './configuration.ts';
import { hashDefinition } from './definition.ts';
import type { Fault } from './faults.ts';
import { observationsOf } from './rechecks.ts';
import { settingsOf } from './schema/connection.ts';
import { documentSchema, type Document } from './schema/document.ts';
import { withUsedValues } from './shared-values.ts';
import { connectorTypeOf } from './steps.ts';
import { readYamlFile } from './yaml-file.ts';

async function readCode(
  document: Document,
  folder: string,
  faults: Fault[],
): Promise<Record<string, string>> {
  const code: Record<string, string> = {};
  for (const [name, connection] of Object.entries(document.connections)) {
    try {
      const text = await connectorTypeOf(connection).readCode?.(settingsOf(connection), folder);
      if (text !== undefined) code[name] = text;
    } catch (error) {
      faults.push({ path: ['connections', name], message: messageOf(error) });
    }
  }
  return code;
}

function buildActions(
  document: Document,
  code: Record<string, string>,
  faults: Fault[],
): Map<string, Action> {
  const actions = new Map<string, Action>();
  for (const [name, definition] of Object.entries(document.actions)) {
    try {
      actions.set(name, {
        ...definition,
        name,
        // Rules and limits may use shared values that the action itself does not.
        let: { ...document.let, ...definition.let },
        observe: observationsOf(definition),
        environment: document.connections[definition.connection]?.environment ?? '',
        ...hashDefinition(document, withUsedValues(definition, document.let), code),
        argumentSchema: compileArguments(definition.args),
      });
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      faults.push({ path: ['actions', name, 'args', ...error.path], message: error.message });
    }
  }
  return actions;
}

/** Without defaults, so that a release which adds or changes one leaves the active configuration active. */
function hashAsWritten(written: unknown, { actions }: Document, code: Record<string, string>): string {
  // Canonical JSON sorts keys, but the order of observations matters.
  const orders = Object.entries(actions).map(([name, { observe }]) => [name, Object.keys(observe)]);
  return hashJson([written, Object.fromEntries(orders), code]);
}

/** Throws an `InputError` that names the file, line and fix of each fault. Needs no environment variable. */
export async function loadConfiguration(file: string): Promise<Configuration> {
  const yaml = await readYamlFile(file);
  const document = yaml.parse(documentSchema);
  const folder = dirname(resolve(file));

  const faults = validateDocument(document);
  const code = await readCode(document, folder, faults);
  const actions = buildActions(document, code, faults);
  yaml.refuseIf(faults);
  yaml.refuseIf(validateExpressions(document, actions));

  const warnings = findWarnings(document, actions).map((warning) => yaml.describe(warning));
  const written = yaml.parse(z.unknown()) as JsonObject;
  const hash = hashAsWritten(written, document, code);
  return { hash, folder, document, written, actions, code, warnings };
}
