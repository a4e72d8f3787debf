// Takes the place of jose, which verifies on other threads and so in no fixed order.
export { errors, SignJWT } from 'jose';

export async function jwtVerify(token) {
  const { kid, ...payload } = JSON.parse(token);
  return { payload, protectedHeader: { kid } };
}
