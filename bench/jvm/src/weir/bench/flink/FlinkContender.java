package weir.bench.flink;

import static java.util.Map.entry;
import static weir.bench.Workload.PARALLELISM;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import weir.bench.Contender;
import weir.bench.Workload;

/**
 * A job manager and a task manager in this process. Arguments: the workload, `hashmap` or `rocksdb`, and for sliding
 * windows optionally `sql`.
 */
public final class FlinkContender implements Contender {
  private final MiniCluster cluster;
  private final JobGraph job;
  private final boolean slides;
  private CompletableFuture<Void> ended;

  public static void main(String[] args) throws Exception {
    new FlinkContender(Workload.parse(args[0]), args[1], args.length > 2).run();
  }

  private FlinkContender(Workload workload, String backend, boolean inSql) {
    slides = workload.slides();
    Configuration configuration = configurationOf(Path.of(workload.folder()), backend);
    job = Aggregation.jobOf(workload, configuration, inSql);
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(PARALLELISM)
                .build());
  }

  private static Configuration configurationOf(Path folder, String backend) {
    return Configuration.fromMap(
        Map.ofEntries(
            entry("parallelism.default", String.valueOf(PARALLELISM)),
            entry("pipeline.object-reuse", "true"),
            // Makes a fall back to Kryo an error.
            entry("pipeline.generic-types", "false"),
            entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
            entry("execution.checkpointing.interval", Workload.COMMIT_INTERVAL.toMillis() + " ms"),
            entry("execution.checkpointing.min-pause", Workload.COMMIT_INTERVAL.toMillis() / 2 + " ms"),
            entry("execution.checkpointing.incremental", "true"),
            entry("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString()),
            entry("state.backend.type", backend),
            entry("state.backend.rocksdb.use-bloom-filter", "true"),
            entry("state.backend.rocksdb.timer-service.factory", "HEAP"),
            entry("taskmanager.memory.managed.size", "1 gb"),
            entry("restart-strategy.type", "none"),
            // On a busy machine, a long collection must not pass for a lost task manager.
            entry("heartbeat.timeout", "10 min"),
            entry("jobmanager.bind-host", "127.0.0.1"),
            entry("rest.bind-address", "127.0.0.1"),
            entry("rest.bind-port", "0")));
  }

  @Override
  public void warmUp() throws Exception {
    cluster.start();
    cluster.submitJob(job).get();
    ended =
        cluster
            .requestJobResult(job.getJobID())
            .thenAccept(result -> result.getSerializedThrowable().ifPresent(Contender::fail));
    checkpointAt(BatchNumbers.WARM);
  }

  @Override
  public void takeMeasured() throws Exception {
    BatchNumbers.WARM.lifted.complete(null);
    checkpointAt(BatchNumbers.DONE);
    if (slides) {
      fireAll();
    }
  }

  @Override
  public long checksum() throws Exception {
    fireAll();
    return Aggregation.CHECKSUM.sum();
  }

  /** The end of the input fires the windows that are left. */
  private void fireAll() throws Exception {
    BatchNumbers.DONE.lifted.complete(null);
    ended.get();
  }

  /** The barriers follow every event that was read, so the checkpoint holds them all. */
  private void checkpointAt(BatchNumbers.Stop stop) throws Exception {
    stop.reached.await();
    cluster.triggerCheckpoint(job.getJobID(), CheckpointType.CONFIGURED).get();
  }
}
