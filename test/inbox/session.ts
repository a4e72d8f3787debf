/** Follows a sign-in link as the inbox's script does. Returns the `Set-Cookie` header and the session's token. */
export async function signIn(system, name) {
  const link = new URL(await system.signInLink(name));
  const { headers } = await fetch(link, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ name, secret: link.hash.slice(1) }),
  });
  const [setCookie] = headers.getSetCookie();
  const [, cookieName, token] = /^(.+?)=([^;]+)/.exec(setCookie);
  return { setCookie, cookieName, token };
}
