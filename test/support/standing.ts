export const ruleIn = (document, name) => document.policy.find((rule) => rule.name === name);

/** Votes for a proposal with a standing approval, for an hour unless `terms` say otherwise. */
export const give = (person, { id, digest }, terms = {}, waitSeconds = 60) =>
  person.post(`/v1/proposals/${id}/approve?wait=${waitSeconds}`, {
    digest,
    standing: { for: '1h', ...terms },
  });
