import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';

import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import { perSolution } from '../../partition/tasks/background-task';
import type { Topology } from '../../topology/topology';
import { secretFor } from '../secrets/secrets';

import type { AskRemote } from './consultations';
import { callRemote } from './remote-call';
import { TopologyService } from './service';

/** Keeps every topology of an engine up to date, and finds its service. */
export class Topologies {
  private readonly services = new WeakMap<Topology, TopologyService>();
  private readonly engineId = randomUUID();
  private readonly stopping = new AbortController();

  constructor(private readonly runtime: Runtime) {
    setMaxListeners(0, this.stopping.signal);
    runtime.events.once('closing', () => this.stopping.abort());
    runtime.addTasks(
      perSolution(
        (hosted) => this.allOf(hosted).reduce((earliest, { dueMs }) => Math.min(earliest, dueMs), Infinity),
        ({ nowMs }, hosted) => this.allOf(hosted).forEach((service) => service.startDueWork(nowMs))
      )
    );
  }

  /** Throws if the solution has no such topology. */
  of(hosted: Hosted, name: string): TopologyService {
    const topology = hosted.solution.topology(name);
    const service =
      this.services.get(topology) ??
      new TopologyService(hosted, topology, {
        runtime: this.runtime,
        identity: `${this.engineId}/${topology.stateId}`,
        askRemote: this.askerFor(hosted, name),
        stopping: this.stopping.signal,
      });
    this.services.set(topology, service);
    return service;
  }

  allOf(hosted: Hosted): TopologyService[] {
    return Array.from(hosted.solution.topologies.keys(), (name) => this.of(hosted, name));
  }

  /** A front end reaches only the secrets, and the local topologies, of its own organisation. */
  private askerFor({ record: { org, name: ownSolution } }: Hosted, ownTopology: string): AskRemote {
    return async ({ url, secret = '', solution = ownSolution, topology = ownTopology }, request) => {
      const state = await this.runtime.state({ org });
      if (url === undefined) {
        return this.of(state.hosted(org, solution), topology).partials(request);
      }
      const tokenFor = (host: string): string => secretFor(this.runtime.context.keys, state, org, secret, host);
      return this.runtime.context.memory.within(org, 'Its answer', (memory) =>
        callRemote({ url, solution, topology, tokenFor }, request, this.stopping.signal, memory)
      );
    };
  }
}
