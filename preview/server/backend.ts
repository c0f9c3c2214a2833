import type { FastifyRequest } from 'fastify';

import { type Caller, type LaunchOptions, launchPlugin, type PluginProcess } from '../../engine/grafana/host';
import { Problem } from '../../engine/model/api/problem';
import { loginOf, userFromCookies } from '../user';

import type { Settings } from './settings';

/** One plugin's process. */
export class Backend {
  private running: PluginProcess | undefined;

  constructor(private readonly launch: LaunchOptions) {}

  get process(): PluginProcess {
    if (this.running === undefined) {
      throw new Problem(503, 'Plugin unavailable');
    }
    return this.running;
  }

  async start(): Promise<void> {
    const launched = await launchPlugin(this.launch);
    this.running = launched;
    void launched.exited.then(() => {
      if (this.running === launched) {
        this.running = undefined;
      }
    });
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    await running?.stop();
  }
}

export function callerOf(request: FastifyRequest, settings: Settings): Caller {
  const user = userFromCookies(request.headers.cookie);
  return { orgId: user.org, user: { login: loginOf(user), role: user.role }, ...settings };
}
