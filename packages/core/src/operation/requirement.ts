/** What one policy rule asks for. */
export interface Requirement {
  readonly rule: string;
  readonly role: string | null;
  readonly quorum: number;
  readonly byRequester: boolean;
  /** Present if only signed votes count. */
  readonly proof?: 'passkey';
}
