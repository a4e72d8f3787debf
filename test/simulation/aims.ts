import { PERFORMED } from './rules.ts';
import { UUID } from './spellings.ts';

const small = ['small'];

/** Faults that upset the order in which the services act, and leave most writes to succeed. */
const HITCHES = {
  'slow call': 0.001,
  pause: 0.0005,
  crash: 0.0003,
  'store fails after': 0.003,
  'message duplicated': 0.5,
  'message lost': 0.03,
  'rate limited': 0.01,
};

/** Races that need several things in a row, which chance alone meets too seldom. */
const AIMS = {
  retention: { actions: ['keyed_briefly'], meddling: {}, rates: { pause: 0.008, '5xx after': 0.1 } },
  settling: {
    actions: ['plain_settling'],
    meddling: {},
    sizes: small,
    items: ['a', 'b', 'c'],
    rates: { 'slow call': 0.05, 'connection slow': 0.12, 'request lost': 0.12 },
  },
  stops: { meddling: { stop: 0.25 }, rates: { 'slow call': 0.02 } },
  votes: {
    meddling: { vote: 0.6, forgeProgress: 0.15, forgeToken: 0.15 },
    rates: { 'slow call': 0.02, 'message delayed': 0.5 },
  },
  answers: {
    actions: ['plain_verified', 'plain_verified', 'plain_declining', 'plain_settling', 'keyed'],
    items: ['a', 'b', 'c'],
    sizes: small,
    meddling: { ask: 0.3 },
    rates: {
      'job finishes later': 0.02,
      'job dropped': 0.025,
      'error beside the effect': 0.03,
      'refused with 200': 0.025,
      'write ignored': 0.07,
      'rate limited': 0.03,
      'reads lag': 0.04,
    },
  },
  proxy: {
    actions: [
      'put_guarded',
      'put_verified',
      'put_found',
      'put_declining',
      'put_blind',
      'remove',
      'remove_verified',
    ],
    items: ['a', 'b', 'c'],
    sizes: small,
    meddling: { changeWorld: 0.08 },
    rates: { 'proxy repeats': 0.1, 'reads lag': 0.07, 'rate limited': 0.025 },
  },
  undo: {
    actions: ['put', 'put', 'put_guarded', 'put_verified', 'remove', 'plain'],
    items: ['a'],
    sizes: small,
    undoRate: 0.9,
    meddling: { changeWorld: 0.08, repeat: 0.05 },
    rates: { 'reads lag': 0.05, 'answer late': 0.01, 'slow call': 0.005 },
  },
  repeats: {
    converses: true,
    sizes: small,
    cancelRate: 0,
    meddling: { reconfigure: 0.01 },
    rates: { 'reads lag': 0.01, 'slow call': 0.003, 'store fails after': 0.004, crash: 0.0005 },
  },
  cancellations: { converses: true, sizes: ['medium'], cancelRate: 0.4, meddling: { edit: 0.1 }, rates: {} },
  spellings: {
    actions: ['plain', 'once_per_item', 'once_per_item', 'capped_per_item', 'put_file'],
    items: [UUID],
    sizes: small,
    respells: true,
    stopsNarrowly: true,
    meddling: { stop: 0.04 },
    rates: { 'request slow': 0.06 },
  },
  tasks: {
    handsOff: true,
    items: ['a', 'b'],
    sizes: ['small', 'medium'],
    stopsNarrowly: true,
    meddling: { stop: 0.15, revoke: 0.03 },
    rates: {},
  },
  rotation: {
    rotates: true,
    signers: ['proposer', 'policy', 'approval', 'executor'],
    meddling: { stop: 0.03 },
    rates: { 'message delayed': 0.3, 'slow call': 0.01, 'hang in a rotation': 0.008 },
  },
  edits: {
    edits: ['usual', 'reworded', 'reworded', 'redefined', 'defaulted', 'tightened', 'rebound', 'removed'],
    meddling: { reconfigure: 0.12, repeat: 0.25 },
    rates: { '5xx after': 0.04, 'job finishes later': 0.03, 'reads lag': 0.04, crash: 0.001 },
  },
  // With no rates of its own, it meets any mix of faults.
  performing: {
    actions: [...PERFORMED, 'plain'],
    items: ['a', 'b'],
    sizes: ['small', 'small', 'small', 'medium'],
    meddling: {
      stop: 0.02,
      cancel: 0.03,
      edit: 0.03,
      repeat: 0.05,
      changeWorld: 0.02,
      reconfigure: 0.02,
      revoke: 0.005,
    },
  },
  reports: {
    actions: PERFORMED,
    items: ['a', 'b', 'c'],
    sizes: small,
    meddling: { ask: 0.1 },
    rates: { 'slow call': 0.005, 'store fails after': 0.004, 'message lost': 0.1, crash: 0.0005 },
  },
  budgets: {
    actions: ['budgeted', 'budgeted', 'budgeted', 'performed_budgeted'],
    items: ['a', 'b', 'c'],
    sizes: ['small', 'small', 'small', 'small', 'medium', 'routine'],
    proposalCount: 5,
    spanMs: 50,
    meddling: { edit: 0.02, cancel: 0.01, reconfigure: 0.005 },
    rates: HITCHES,
  },
  standing: {
    actions: ['keyed_unseen', 'put_blind'],
    items: ['a', 'b'],
    sizes: ['routine', 'routine', 'routine', 'weighty'],
    handsOff: true,
    edits: ['usual', 'strict', 'demoted', 'redefined', 'reworded'],
    meddling: { reconfigure: 0.01, revoke: 0.005, stop: 0.005 },
    rates: HITCHES,
    spanMs: 300,
  },
  plans: {
    actions: ['put', 'put', 'put_guarded', 'plain', 'keyed', 'once_per_item', 'budgeted'],
    items: ['a', 'b'],
    sizes: ['small', 'small', 'medium', 'medium', 'large'],
    planCount: 1,
    proposalCount: 0,
    spanMs: 50,
    undoRate: 0.05,
    edits: ['usual', 'strict', 'demoted', 'redefined', 'reworded'],
    meddling: { changeWorld: 0.05, cancel: 0.04, repeat: 0.03, reconfigure: 0.01, revoke: 0.005 },
    rates: { ...HITCHES, '4xx': 0.015, '5xx after': 0.005 },
  },
  // Plans compete with each other for targets and a budget, and meet any mix of faults.
  rivalPlans: {
    actions: ['put_blind', 'put', 'keyed_unseen', 'budgeted', 'budgeted'],
    items: ['a', 'b', 'c'],
    sizes: ['small', 'small', 'small', 'medium'],
    planCount: 2,
    proposalCount: 0,
    spanMs: 300,
    meddling: { cancel: 0.02, stop: 0.003 },
  },
  // Standing approvals run into a budget, and meet any mix of faults.
  standingAndBudgets: {
    actions: ['budgeted', 'put_blind', 'performed_budgeted'],
    items: ['a', 'b'],
    sizes: ['routine'],
    proposalCount: 1,
    spanMs: 50,
    meddling: { vote: 0.05, forgeProgress: 0.005, forgeMessage: 0.05 },
  },
};

const NAMES = Object.keys(AIMS);

/** Of each so many seeds, the first few aim at one race each. */
export const AIM_PERIOD = 32;
export const aimOf = (seed) => AIMS[NAMES[(seed - 1) % AIM_PERIOD]];
export const firstSeedAimedAt = (name) => NAMES.indexOf(name) + 1;
