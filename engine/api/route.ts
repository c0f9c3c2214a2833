import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyRequest,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';

import type { Connectors } from '../connectors/connectors';
import type { Role } from '../model/api/access';
import type { Actor } from '../partition/context';
import type { Hosted } from '../partition/hosted';
import type { Reservation } from '../partition/memory/budget';
import type { Runtime } from '../partition/runtime';
import type { Sessions } from '../services/actions/sessions';
import type { Corrections } from '../services/corrections/corrections';
import type { Provisioning } from '../services/definitions/provisioning';
import type { Editor } from '../services/edits/edit';
import type { KeyedActions } from '../services/once/keyed-actions';
import type { Topologies } from '../services/topology/topologies';

export interface Caller extends Actor {
  /** Null if a forwarded role leaves a token none. */
  role: Role | null;
  /** It holds the engine's admin token, and so may see past its organisation. */
  isRoot: boolean;
  /** What it came with, unless over the socket. The admin token has no id. */
  token?: { id?: string; name: string; role: Role };
}

declare module 'fastify' {
  interface FastifySchema {
    /** The least role that may call the route. A route without one cannot be registered. */
    'x-weir-role'?: Role | 'Public';
  }
  interface FastifyContextConfig {
    /** The handler gets the body as bytes, and not as parsed JSON. */
    rawBody?: boolean;
    /** The token may come in any of the ways in which stock senders give one. */
    isForSenders?: boolean;
  }
  interface FastifyRequest {
    caller: Caller;
    bodyMemory: Reservation;
    /** Names the receipts of an action that has an Idempotency-Key. */
    receipt: string | undefined;
  }
}

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** What it takes to tell who is calling. */
export interface Gate {
  runtime: Runtime;
  adminTokenHash: string;
}

/** What routes work with. */
export interface Services extends Gate {
  sessions: Sessions;
  keyedActions: KeyedActions;
  corrections: Corrections;
  edit: Editor;
  provisioning: Provisioning;
  topologies: Topologies;
  connectors: Connectors;
  /** More for the status and for the metrics, about the solutions that the caller may see. */
  warningsFor?(solutions: readonly Hosted[]): string[];
  metricsFor?(solutions: readonly Hosted[]): Promise<string>;
  startedAtMs: number;
  /** Where producers reach the engine, once it listens. */
  url: string | null;
}

export type Routes = (api: Api, services: Services) => void;

export const SOLUTION = '/v1/solutions/:solution';
export const STREAM = `${SOLUTION}/streams/:stream`;

export const solutionParams = z.object({ solution: z.string() });
export const streamParams = solutionParams.extend({ stream: z.string() });

/** The start of every route's schema. */
export function operation(role: Role | 'Public', summary: string): { 'x-weir-role': Role | 'Public'; summary: string } {
  return { 'x-weir-role': role, summary };
}

/** The solution that the path names, in the caller's organisation. */
export async function hostedOf(
  { runtime }: Services,
  { caller, params }: Pick<FastifyRequest, 'caller'> & { params: { solution: string } }
): Promise<Hosted> {
  return runtime.hosted(caller.org, params.solution);
}
