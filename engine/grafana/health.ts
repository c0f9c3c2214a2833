import type { EngineClient } from '../client/client';
import type { EngineStatus } from '../model/api/status';

import { STATUS_TIMEOUT_MS } from './engines';
import { hasRole, identityHeaders } from './identity';
import { asProblem } from './problems';
import type { PluginContext, HealthReply } from './protocol/messages';

interface HealthCheck {
  context: PluginContext;
  client: Promise<EngineClient>;
  signal: AbortSignal;
  /** The status to give when the engine runs but has warnings. */
  whenWarned: HealthReply['status'];
}

/** Grafana lets anyone ask for an app's health, and the message names solutions and folders. */
export async function checkEngine(check: HealthCheck): Promise<HealthReply> {
  const { status, message } = await healthOf(check);
  return { status, message: hasRole(check.context) ? message : 'The details need the role Viewer, Editor or Admin.' };
}

async function healthOf({ context, client, signal, whenWarned }: HealthCheck): Promise<HealthReply> {
  try {
    const options = { headers: identityHeaders(context, 'Viewer'), signal, timeoutMs: STATUS_TIMEOUT_MS };
    const {
      version,
      solutions,
      sessions,
      refusals = [],
      warnings,
    } = await (await client).call<EngineStatus>('GET', '/v1/status', options);
    const summary = `Weir ${version} is running. Solutions: ${solutions}. Open sessions: ${sessions}.`;
    return {
      status: warnings.length > 0 ? whenWarned : 'OK',
      message: [summary, ...new Set([...refusals, ...warnings])].join('\n'),
    };
  } catch (error) {
    return { status: 'ERROR', message: asProblem(error).message };
  }
}
