import type { Gate, Services } from './api/route';
import { Connectors } from './connectors/connectors';
import { sessionsOf } from './services/actions/sessions';
import { standardTasks } from './services/background-tasks';
import { Corrections } from './services/corrections/corrections';
import { Provisioning } from './services/definitions/provisioning';
import { editorOf } from './services/edits/edit';
import { historyTask } from './services/history/recorder';
import { KeyedActions } from './services/once/keyed-actions';
import { upgradeResults } from './services/results/upgrade';
import { reseal } from './services/secrets/key-upkeep';
import { Topologies } from './services/topology/topologies';

/** Starts what runs beside the runtime of a single engine, or of a cluster's home. It all stops when that closes. */
export async function startServices(
  gate: Gate,
  solutionsDir: string | undefined,
  { sessions, edit }: Pick<Services, 'sessions' | 'edit'> = {
    sessions: sessionsOf(gate.runtime),
    edit: editorOf(gate.runtime),
  }
): Promise<Services> {
  const { runtime } = gate;
  await reseal(runtime);
  const provisioning = new Provisioning(runtime, edit, solutionsDir);
  const provisioningTasks = await provisioning.start();
  // First, so that sessions are held for their inputs before the clock looks at them.
  const connectors = new Connectors(runtime);
  runtime.addTasks(...standardTasks(runtime), historyTask(runtime), upgradeResults(), ...provisioningTasks);

  return {
    ...gate,
    sessions,
    edit,
    provisioning,
    connectors,
    keyedActions: new KeyedActions(runtime),
    corrections: new Corrections(runtime),
    topologies: new Topologies(runtime),
    startedAtMs: runtime.context.clock.nowMs(),
    url: null,
  };
}
