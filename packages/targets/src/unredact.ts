import { InputError, mapStrings, sameJson, type Json, type JsonObject, type Names } from '@countersign/core';
import { createRenderer, type Renderer, type Scope } from '@countersign/expressions';
import type { Removed } from './secrets.ts';

/** Replaces each key of `replacements` in one pass, so that nothing put in is replaced again. */
export function swap<Value extends Json>(value: Value, replacements: ReadonlyMap<string, string>): Value {
  const pattern = new RegExp(
    [...replacements.keys()].map((text) => text.replace(/[[\]]/g, '\\$&')).join('|'),
    'g',
  );
  const replace = (text: string) => text.replace(pattern, (found) => replacements.get(found) ?? found);
  return mapStrings(value, replace, replace) as Value;
}

/** A stand-in of the same length as the mark, made of private-use characters that an agent cannot guess. */
const decoyFor = (mark: string, names: Names): string =>
  Array.from(Buffer.from(names.hash('decoy', mark), 'hex'), (byte) => String.fromCharCode(0xe000 + byte))
    .slice(0, mark.length)
    .join('');

/**
 * Renders what is sent to a target whose observed state held secrets: what was shown, with each secret back in its
 * mark's place. No expression sees a secret, or an agent could learn it from what passes and what is refused.
 * Each template is rendered once on marks and once on decoys. If the two differ, it has cut or changed a mark.
 */
export function createUnredactingRenderer(
  observed: JsonObject,
  removed: Removed,
  names: Names,
  variablesOn: (observed: JsonObject) => Scope,
): Renderer {
  const entries = [...removed].map(([mark, secret]) => ({ mark, secret, decoy: decoyFor(mark, names) }));
  const table = (from: 'mark' | 'decoy', to: 'mark' | 'decoy' | 'secret') =>
    new Map(entries.map((entry) => [entry[from], entry[to]]));
  const onMarks = createRenderer(variablesOn(observed));
  const onDecoys = createRenderer(variablesOn(swap(observed, table('mark', 'decoy'))));

  function unredacted<Rendered>(renderWith: (render: Renderer) => Rendered): Rendered {
    const rendered = renderWith(onDecoys) as Json;
    if (!sameJson(swap(rendered, table('decoy', 'mark')), renderWith(onMarks))) {
      throw new InputError('The target holds a credential, and this would change a part of it.');
    }
    return swap(rendered, table('decoy', 'secret')) as Rendered;
  }
  return {
    value: (template) => unredacted((render) => render.value(template)),
    text: (template) => unredacted((render) => render.text(template)),
    parts: (template) => unredacted((render) => render.parts(template)),
  };
}
