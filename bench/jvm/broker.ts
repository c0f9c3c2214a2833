import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { fetchKafka } from '../../tests/cluster/servers/fetch-kafka';
import { Child } from '../harness/child';
import { freeAddresses } from '../harness/ports';

import { ERRORS_ONLY, inNewFolder } from './java';

/** Runs `work` beside an empty broker, which may still be starting: Kafka's clients wait for it. */
export function withBroker<Outcome>(parent: string, work: (address: string) => Promise<Outcome>): Promise<Outcome> {
  return inNewFolder(parent, async (folder) => {
    const [address = '', controller] = await freeAddresses(2);
    const file = join(folder, 'server.properties');
    writeFileSync(
      file,
      `process.roles=broker,controller
       node.id=1
       listeners=PLAINTEXT://${address},CONTROLLER://${controller}
       controller.listener.names=CONTROLLER
       controller.quorum.voters=1@${controller}
       log.dirs=${join(folder, 'logs')}
       log.cleaner.enable=false
       group.initial.rebalance.delay.ms=0
       offsets.topic.num.partitions=1
       offsets.topic.replication.factor=1
       transaction.state.log.num.partitions=1
       transaction.state.log.replication.factor=1
       transaction.state.log.min.isr=1`
    );
    const java = ['-Xmx1g', ERRORS_ONLY, '-cp', join(fetchKafka(), '*')];
    const clusterId = randomBytes(16).toString('base64url');
    execFileSync('java', [...java, 'kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`, '-c', file]);
    const broker = new Child('java', [...java, 'kafka.Kafka', file]);
    try {
      return await work(address);
    } finally {
      await broker.kill();
    }
  });
}
