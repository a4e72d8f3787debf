// Codes and messages are plain strings in many packages, so these tests read the source to find them all.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInCauseOf } from '../../packages/core/src/operation/causes.ts';
import { plainWordsFor } from '../../packages/core/src/operation/plain-words.ts';
import { STATUSES } from '../../packages/core/src/operation/proposal.ts';

const ROOT = join(import.meta.dirname, '../..');

/** The source that can end a proposal, put it off or leave it unknown. */
const RECORDERS = [
  /^packages\/core\/src\/execution\/(?!undoability)/,
  /^packages\/core\/src\/operation\/(deadline|policy-commands|execution-commands)\.ts/,
  /^packages\/core\/src\/authority\/caller\.ts/,
  /^packages\/(rules|targets|connectors)\/src\//,
  /^packages\/containment\/src\/limits\.ts/,
  /^services\/(policy|executor)\/src\//,
  /^services\/proposer\/src\/(submit|work-out)\.ts/,
];

/** These answer a request or belong to a library, and are never a proposal's code. */
const NOT_RECORDED = [
  'overtaken',
  'overloaded',
  'custom',
  'invalid_request',
  'standing_not_offered',
  'target_busy',
];

const sources = ['packages', 'services']
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => `${group}/${name}/src`))
  .flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`),
  )
  .filter((path) => /(?<!\.test|\.fixture)\.ts$/.test(path) && RECORDERS.some((place) => place.test(path)))
  .map((path) => readFileSync(join(ROOT, path), 'utf8').replace(/^\s*(\/\/|\/?\*).*$/gm, ''));

const CODE = /(?:\bcode: |[cC]ode = |\b(?:failed|withdrawn)\()'([a-z_]+)'|'(target_[a-z_]+)'/g;
const codesIn = (source) =>
  [...source.matchAll(CODE)].map((match) => ({ code: match[1] ?? match[2], at: match.index }));

const statusesWith = (code) => STATUSES.filter((status) => builtInCauseOf(status, code));

test('every code that Countersign can record has a sentence for people', () => {
  const codes = new Set(sources.flatMap(codesIn).map(({ code }) => code));
  expect(codes.size).toBeGreaterThan(30);
  expect(
    [...codes].filter((code) => !NOT_RECORDED.includes(code) && statusesWith(code).length === 0),
  ).toEqual([]);
});

const FOR_A_MODEL = /\b(you|your|yours|propose|tell an|try again|use the|write that|undo that)\b|`/i;
const MESSAGE = /\bmessage(?::| =)\s+(['"`])((?:\\.|(?!\1).)*\.)\1|outOfScope\(\s*(')(.*\.)'/g;

test("no advice in a recorded message reaches people, whichever code it's recorded with", () => {
  const shown = sources.flatMap((source) =>
    [...source.matchAll(MESSAGE)].flatMap((match) => {
      const distanceOf = ({ at }) => Math.abs(at - match.index);
      const [nearest] = codesIn(source).sort((one, other) => distanceOf(one) - distanceOf(other));
      const message = (match[2] ?? match[4]).replaceAll('\\`', '`').replace(/\$\{.*?\}/g, '1');
      return statusesWith(nearest?.code ?? '').map((status) =>
        plainWordsFor({ status, code: nearest.code, explanation: { message } }),
      );
    }),
  );
  expect(shown.length).toBeGreaterThan(100);
  const texts = new Set(shown.flatMap(({ sentence, particulars = '' }) => [sentence, particulars]));
  expect([...texts].filter((text) => FOR_A_MODEL.test(text))).toEqual([]);
});
