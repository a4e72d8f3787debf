import type { Configuration } from '@countersign/config';
import {
  anyRuleOffersStanding,
  entriesFor,
  ifDamaged,
  offersStanding,
  STANDING,
  unmetBy,
} from '@countersign/core';
import type { Proposal, Requirement, StandingAuthorisation, Verdict } from '@countersign/core';
import { loadStanding, type StreamSource } from '@countersign/log';
import { standingAuthorisationOf, standingStateOf } from '@countersign/rules';
import type { ServiceContext } from '@countersign/service';

/** Says which standing approval covers a proposal. `unread` means that one may, but it has not been loaded. */
type StandingFinder = (proposal: Proposal, verdict: Verdict) => StandingAuthorisation | 'unread' | undefined;

/** Empty unless every rule that asks offers a standing approval. */
const coverable = (verdict: Verdict): readonly Requirement[] =>
  verdict.decision === 'ask' && verdict.requirements.every(offersStanding) ? verdict.requirements : [];

/** Damage to the register costs only the standing approvals, and people are asked. */
const loadRegister = (source: StreamSource) =>
  source.load(STANDING).catch(ifDamaged(() => STANDING.kind.initial));

/** A decision is synchronous, so this reads beforehand what it may need for the proposal that is `known`, if one is. */
export async function prepareStanding(
  { reader, world }: ServiceContext,
  source: StreamSource,
  configuration: Configuration,
  known: Proposal | undefined,
): Promise<StandingFinder> {
  if (!anyRuleOffersStanding(configuration.document.policy)) return () => undefined;
  const register = await loadRegister(source);
  const entries = known && entriesFor(register, known, world.nowMs());
  const records =
    entries && (await Promise.all(entries.map(({ standingId }) => loadStanding(reader, standingId, source))));

  return (proposal, verdict) => {
    const [asked, call, nowMs] = [coverable(verdict), proposal.details?.review, world.nowMs()];
    const action = configuration.actions.get(proposal.facts.action ?? '');
    if (asked.length === 0 || !call || !action) return undefined;
    if (!records) return entriesFor(register, proposal, nowMs).length > 0 ? 'unread' : undefined;
    for (const record of records.filter((one) => one !== undefined)) {
      const state = standingStateOf(record, configuration, nowMs);
      const authorisation = standingAuthorisationOf(configuration, state, { action, call, asked });
      if (unmetBy(authorisation, asked, proposal).length === 0) return authorisation;
    }
    return undefined;
  };
}
