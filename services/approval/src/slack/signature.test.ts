import { expect, test } from 'vitest';
import { isSlacksAddress } from './private-reply.ts';
import { isRecent, isSignedWith } from './signature.ts';

/** The worked example in Slack's "Verifying requests from Slack". */
const SECRET = '8f742231b10e8888abcd99yyyzzz85a5';
const EXAMPLE = {
  timestamp: '1531420618',
  signature: 'v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503',
  body: Buffer.from(
    'token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c',
  ),
};

test("Slack's own example verifies, and no change of it does", () => {
  expect(isSignedWith(SECRET, EXAMPLE)).toBe(true);
  const decoded = Buffer.from(decodeURIComponent(EXAMPLE.body.toString()));
  for (const change of [{ timestamp: '1531420619' }, { body: decoded }, { signature: '' }])
    expect(isSignedWith(SECRET, { ...EXAMPLE, ...change })).toBe(false);
});

test('a request counts for five minutes either side of its time', () => {
  const isRecentAfter = (seconds) => isRecent(EXAMPLE, (1531420618 + seconds) * 1000);
  expect([-301, -300, 300, 301].map(isRecentAfter)).toEqual([false, true, true, false]);
  expect(isRecent({ ...EXAMPLE, timestamp: 'undefined' }, 0)).toBe(false);
});

test.each([
  ['https://hooks.chat.example/actions/1', true],
  ['https://chat.example/actions/1', true],
  ['http://hooks.chat.example/actions/1', false],
  ['https://notchat.example/', false],
  ['https://chat.example.other.example/', false],
  ['https://chat.example:8443/', false],
  ['', false],
])("an answer goes only to the API's own domain: %s", (address, isUsed) => {
  expect(isSlacksAddress(address, new URL('https://chat.example/api'))).toBe(isUsed);
});
