import { SIGN_IN_PATH } from '../paths.ts';

export const LINK_PATH = `${SIGN_IN_PATH}/link`;
export const OIDC_PATH = `${SIGN_IN_PATH}/oidc`;
export const CALLBACK_PATH = `${SIGN_IN_PATH}/callback`;
