import { FAULTS } from './faults.ts';

const ROUND_SIZES = [1, 2, 3, 3, 3];
/** How many faults of each sort may overlap. One host is always left, and so are two brokers. */
const MOST_AT_ONCE = { host: 2, broker: 1, store: 1 };
/** The next fault needs a request to aim at, and none comes while the store is away. */
const ORDER = Object.keys(MOST_AT_ONCE);

/** When a fault begins. A read is a host's last look at the target before it proposes, or starts a write. */
const MOMENTS = [
  // Only this action can be neither sent again nor looked up.
  { name: 'plain write held, then made', holds: 'write', action: 'plain' },
  { name: 'write held, then made', holds: 'write' },
  { name: 'read held, then answered', holds: 'read' },
  { name: 'write held, then dropped', holds: 'write', drops: true },
  { name: 'just after a read', holds: 'read', isAfter: true },
];
const DELAYS_MS = Array.from({ length: 30 }, (_, index) => index);

const sortOf = ({ kind }) => FAULTS[kind].of;

/** Rounds of faults that overlap. Kinds are dealt from a deck, so each comes once before any comes again. */
export function planRounds({ kinds, faultCount, pick }) {
  const rounds = [];
  let deck = [];
  for (let left = faultCount; left > 0; left -= rounds.at(-1).length) {
    const round = [];
    const fits = (kind) =>
      round.filter((fault) => sortOf(fault) === FAULTS[kind].of).length < MOST_AT_ONCE[FAULTS[kind].of];
    for (const size = Math.min(pick(ROUND_SIZES), left); round.length < size;) {
      if (deck.length === 0) deck = kinds;
      const kind = pick(deck.filter(fits));
      if (!kind) break;
      deck = deck.filter((other) => other !== kind);
      round.push({ kind, moment: pick(MOMENTS), delayMs: pick(DELAYS_MS) });
    }
    rounds.push(round.sort((one, other) => ORDER.indexOf(sortOf(one)) - ORDER.indexOf(sortOf(other))));
  }
  return rounds;
}
