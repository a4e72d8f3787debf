import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

/** Gives a function that sends a GET, or with a body a POST. A denial is a proposal like any other; only a problem throws. */
export const senderTo = (url) => async (token, path, body) => {
  const sending = request(`${url}${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
  });
  const [response] = await once(sending.end(JSON.stringify(body)), 'response');
  const reply = await json(response);
  if (response.statusCode >= 300)
    throw new Error(`${path} answered ${response.statusCode} ${reply.code}: ${reply.detail}`);
  return reply;
};
