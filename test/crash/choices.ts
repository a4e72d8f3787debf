import { createHash } from 'node:crypto';

/** Each purpose has a sequence of its own, so that the timing of one does not shift another's choices. */
export function pickerFor(seed, purpose) {
  let count = 0;
  return (items) =>
    items[
      createHash('sha256').update(`${seed} ${purpose} ${count++}`).digest().readUInt32BE() % items.length
    ];
}

export function countBy(items, nameOf = (item) => item) {
  const counts = {};
  for (const name of items.map(nameOf).sort()) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}
