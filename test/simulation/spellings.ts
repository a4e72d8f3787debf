// The ids of things at the model target, and the second spellings that it takes for them.

export const UUID = '0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d';
/** In every agent's scope, and denied by a rule. */
export const LOCKED = 'ffffffff-4e5f-4a6b-8c7d-9e0f1a2b3c4d';
export const SPELLABLE_ITEMS = [UUID, 'caf\u00e9', 'shelf/d'];

const isUuid = (id) => /^[\da-f-]{36}$/i.test(id);

export const withSmallUuid = (id) => (isUuid(id) ? id.toLowerCase() : id);

/** The thing that the target takes an id for. It is as lenient as a web server in front of a database. */
export function itemNamed(id) {
  const names = [];
  for (const name of id.normalize('NFC').split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return withSmallUuid(names.join('/'));
}

export function secondSpellingsOf(item) {
  if (isUuid(item)) return [item.toUpperCase(), item.toUpperCase(), item.toUpperCase(), `./${item}`];
  const spellings = [`./${item}`, `${item}/`, `b/../${item}`, item.replace('/', '//'), item.normalize('NFD')];
  return spellings.filter((spelling) => spelling !== item);
}
