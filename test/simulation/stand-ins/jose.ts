// Takes the place of jose, which works on other threads and so in no fixed order. A token is its claims as
// JSON, with the name of the key that is taken to have signed them.
import { kernel } from '../kernel.ts';

// Nothing is sealed in the simulator, since it has no agent on Kafka.
export { CompactEncrypt, compactDecrypt, errors } from 'jose';

export const tokenSignedBy = (kid, claims) => JSON.stringify({ kid, jti: kernel.random.word(), ...claims });

export class SignJWT {
  constructor(claims) {
    this.claims = claims;
  }

  setProtectedHeader = () => this;
  setAudience = () => this;
  setJti = () => this;
  sign = async (privateKey) => tokenSignedBy(privateKey, this.claims);
}

export async function jwtVerify(token, keyFor) {
  const { kid, ...payload } = JSON.parse(token);
  keyFor({ kid });
  return { payload, protectedHeader: { kid } };
}
