import type { JsonObject } from '@countersign/core';
import { parseAddress, showAddress } from '../address.ts';
import type { Addressing } from '../connector.ts';
import { keysIn } from '../steps.ts';
import { lowerCased, type Headers } from './headers.ts';
import { METHODS, type HttpRequest } from './request.ts';
import type { HttpSettings, HttpStep } from './schema.ts';

interface Endpoint {
  readonly base: string;
  readonly headers: Headers;
}

/** A connection's address and headers in two forms: as they are sent, and as they are shown and recorded. */
export class HttpAddress implements Addressing<HttpStep, HttpRequest> {
  readonly origin: string;
  readonly real: Endpoint;
  readonly shown: Endpoint;
  readonly shownSettings: readonly string[];

  constructor(settings: HttpSettings, written: JsonObject = settings) {
    const { url, headers } = written as HttpSettings;
    const { origin, pathname } = parseAddress(settings.url);
    this.origin = origin;
    this.real = { base: origin + pathname.replace(/\/$/, ''), headers: lowerCased(settings.headers) };
    this.shown = { base: showAddress(settings.url, url), headers: lowerCased(headers) };
    this.shownSettings = this.shown.base === this.real.base ? ['url'] : [];
  }

  /** Only the connection's own address and headers are filled in, so a `${NAME}` in an argument stays text. */
  filledIn(request: HttpRequest): HttpRequest {
    const { real, shown } = this;
    const { url, headers } = request;
    const filled = Object.entries(headers ?? {}).map(([name, value]): [string, string] => [
      name,
      value === shown.headers[name] ? (real.headers[name] ?? value) : value,
    ]);
    return Object.assign({}, request, headers && { headers: Object.fromEntries(filled) }, {
      url: url.startsWith(`${shown.base}/`) ? real.base + url.slice(shown.base.length) : url,
    });
  }

  leadsTo(request: HttpRequest, step: HttpStep): boolean {
    const { url, headers = {} } = this.filledIn(request);
    const [method = 'get'] = keysIn(step, METHODS);
    // Comparing the step's first segment too catches a base that was shortened from /api/v1 to /api.
    const firstSegment = /^\/[\w.~-]*/.exec(step[method] ?? '')?.[0] ?? '/';
    const ofStep = { ...lowerCased(step.headers), ...(step.form && { 'content-type': '' }) };
    return (
      url.startsWith(this.real.base + firstSegment) &&
      Object.entries(this.real.headers).every(([name, value]) => name in ofStep || headers[name] === value)
    );
  }
}
