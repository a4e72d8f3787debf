export const rule = (more?) => ({ rule: 'r', role: 'finance', quorum: 1, byRequester: false, ...more });

export const person = (name, roles = ['finance']) => ({ name, roles, tokenId: name, handoffId: null });

/** Olga owns its agent, which acts for kim under the handoff `task`, and ed has edited it. */
export const proposalAsking = (...requirements) => ({
  requirements,
  votes: [],
  facts: { tokenIds: ['task', 'token'] },
  details: { review: { agent: { owner: 'olga', onBehalfOf: 'kim' }, editors: ['ed'] } },
});
