import { describeActivator } from '@countersign/core';
import type { Activation } from '@countersign/log';
import { markup, type Content } from '../markup.ts';
import { visible } from '../parts/text.ts';

export const ACTIVATIONS_PATH = '/inbox/activations';

export const activationPath = (number: number): string => `${ACTIVATIONS_PATH}/${number}`;

export const quiet = (words: Content): Content => markup`<span class="quiet">${words}</span>`;

export const reasonOf = ({ record }: Activation): string | undefined =>
  record?.described?.reason ?? record?.explained?.reason;

export const whoActivated = ({ data: { origin } }: Activation): Content =>
  origin
    ? visible(`Activated ${describeActivator(origin.by, origin.occasion)}.`)
    : 'Activated by an older release, which did not record who, why or what.';

export function whatWasSilenced({ record }: Activation): string | undefined {
  const names = record?.described?.silenced;
  return names && `Notices of changes no longer go where ${names.join(' and ')} sent them.`;
}
