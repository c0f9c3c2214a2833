package weir.bench;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;

/** The `Workload` of bench/ingest/contender.ts. */
@JsonIgnoreProperties("keys")
public record Workload(String shape, String file, int warmUp, int measured, String folder) implements Serializable {
  /** The idle gap, and the length of a period. */
  public static final Duration WINDOW = Duration.ofDays(1);

  /** Between commits or checkpoints. Longer is faster, and the last one is asked for at once. */
  public static final Duration COMMIT_INTERVAL = Duration.ofSeconds(10);

  public static final int PARALLELISM = 2;

  public static Workload parse(String json) throws IOException {
    return new ObjectMapper().readValue(json, Workload.class);
  }

  public boolean hasIdleGap() {
    return shape.equals("idle");
  }

  public boolean slides() {
    return shape.equals("sliding");
  }

  public int total() {
    return warmUp + measured;
  }
}
