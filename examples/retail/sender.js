/** Gives a function that sends a GET, or with a body a POST. A denial is a proposal like any other; only a problem throws. */
export const senderTo = (url) => async (token, path, body) => {
  const response = await fetch(`${url}${path}`, {
    headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${path} answered ${response.status} ${reply.code}: ${reply.detail}`);
  return reply;
};
