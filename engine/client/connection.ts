import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

import { Agent, type Dispatcher } from 'undici';

import { ENGINE_HEADER } from '../model/api/access';
import { OUTCOME_UNKNOWN, Problem } from '../model/api/problem';

import { outwardAgent, RefusedAddress } from './outward';

const DEFAULT_TIMEOUT_MS = 60_000;
/** No connection was made, so nothing was sent. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOENT|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const DOT_SEGMENT = /^[^?]*[/\\](\.|%2e){1,2}([/\\?]|$)/i;

/** OpenSSL's codes for a certificate whose authority Node does not know. */
const UNKNOWN_AUTHORITY = /SELF_SIGNED_CERT|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/;
const AUTHORITY_SETTING = process.env.grafana_plugin_type ? 'ca_file in grafana.ini' : 'NODE_EXTRA_CA_CERTS';

export type EngineAddress = { socketPath: string } | { url: string; token: string };

export interface ConnectionOptions {
  /** The longest silence, before an answer or within one. */
  timeoutMs?: number;
}

export interface RawRequest {
  method: string;
  /** From the root of the API, with its query string, already percent-encoded. */
  path: string;
  headers?: Record<string, string>;
  body?: Buffer | string;
  signal?: AbortSignal;
  /** In place of the connection's; 0 waits for ever. */
  timeoutMs?: number;
}

export interface RawAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  /** Read it to its end or destroy it, or the connection stays taken. */
  body: Readable;
}

/** No engine answered. If the request may have been sent, it may have been carried out. */
export class EngineUnreachable extends Problem {
  constructor(status: number, detail: string, mayBeSent = true) {
    super(status, detail, mayBeSent ? OUTCOME_UNKNOWN : {});
  }
}

function parseEngineUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Problem(400, "The engine's URL must be like http://host:7464 or https://host");
  }
  if (url.username !== '' || url.password !== '' || url.search !== '') {
    throw new Problem(400, "The engine's URL cannot hold a user name, a password or a query; give a token");
  }
  return url;
}

/** Carries requests to one engine, and lets only an engine's answers back. */
export class Connection {
  private readonly dispatcher: Dispatcher;
  private readonly origin: string = 'http://localhost';
  private readonly basePath: string = '';
  private readonly credentials: Record<string, string> = {};
  private readonly timeoutMs: number;
  /** Where the engine is, for messages. */
  readonly place: string;

  constructor(address: EngineAddress, { timeoutMs = DEFAULT_TIMEOUT_MS }: ConnectionOptions = {}) {
    this.timeoutMs = timeoutMs;
    if ('socketPath' in address) {
      this.place = 'its socket';
      this.dispatcher = new Agent({ connect: { socketPath: address.socketPath } });
      return;
    }
    const url = parseEngineUrl(address.url);
    if (!/^[!-~]*$/.test(address.token)) {
      throw new Problem(400, 'The token holds a space or another character that no token has');
    }
    this.origin = url.origin;
    this.basePath = url.pathname.replace(/\/$/, '');
    this.place = this.origin + this.basePath;
    this.credentials = { authorization: `Bearer ${address.token}` };
    this.dispatcher = outwardAgent();
  }

  /** Gives the engine's answer whatever its status. */
  async request({ method, path, headers, body, signal, timeoutMs = this.timeoutMs }: RawRequest): Promise<RawAnswer> {
    if (!/^\/[!-~]*$/.test(path) || DOT_SEGMENT.test(path)) {
      throw new Problem(400, 'That is not a path of the API');
    }
    const answer = await this.dispatcher
      .request({
        origin: this.origin,
        path: this.basePath + path,
        method: method as Dispatcher.HttpMethod,
        headers: { ...headers, ...this.credentials },
        body: body?.length ? body : null,
        signal,
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
      })
      .catch((error: unknown) => {
        throw signal?.aborted ? error : this.explain(error);
      });

    if (answer.headers[ENGINE_HEADER] === undefined) {
      answer.body.on('error', () => undefined).destroy();
      throw this.foreignAnswer(answer.statusCode);
    }
    return { status: answer.statusCode, headers: answer.headers, body: answer.body };
  }

  /** Ends the connections, and the requests that are still on them. */
  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  /** Only the error's code is told, since its message can quote what a stranger sent. */
  protected explain(error: unknown): Problem {
    if (error instanceof RefusedAddress) {
      return new Problem(400, `Weir does not call ${this.place}: ${error.message}`);
    }
    const { code = 'no HTTP answer' } = error as { code?: string };
    const advice = UNKNOWN_AUTHORITY.test(code) ? `. For a private authority, set ${AUTHORITY_SETTING}` : '';
    const mayBeSent = !NOT_CONNECTED.test(code) && advice === '';
    return code.endsWith('_TIMEOUT')
      ? new EngineUnreachable(504, `The engine did not answer in time at ${this.place}`, mayBeSent)
      : new EngineUnreachable(503, `The engine cannot be reached at ${this.place} (${code})${advice}`, mayBeSent);
  }

  private foreignAnswer(status: number): Problem {
    const redirect = status >= 300 && status < 400 ? '; redirects are not followed' : '';
    const detail = `What answers at ${this.place} is not a Weir engine (status ${status}${redirect})`;
    // A proxy answers so while the engine behind it restarts.
    return status >= 500 ? new EngineUnreachable(502, detail) : new Problem(502, detail);
  }
}
