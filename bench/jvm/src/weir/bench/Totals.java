package weir.bench;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;

/** One session's state. Public and mutable, so that Flink takes it for a POJO. */
public final class Totals {
  public long count;
  public long sum;
  public long min = Long.MAX_VALUE;
  public long max = Long.MIN_VALUE;

  public Totals add(Event event) {
    count += 1;
    sum += event.bytes;
    min = Math.min(min, event.bytes);
    max = Math.max(max, event.bytes);
    return this;
  }

  public Totals merge(Totals other) {
    count += other.count;
    sum += other.sum;
    min = Math.min(min, other.min);
    max = Math.max(max, other.max);
    return this;
  }

  /** The `checksumOf` of bench/ingest/contender.ts. */
  public long checksum(String key) {
    CRC32 crc = new CRC32();
    crc.update((key + "," + count + "," + sum + "," + min + "," + max).getBytes(StandardCharsets.UTF_8));
    return crc.getValue();
  }

  /** The `checksumOf` of bench/time/sliding.ts. */
  public long checksum(String key, long endMs) {
    int hash = key.hashCode();
    for (long value : new long[] {endMs / 1000, count, sum, min, max}) {
      hash = (hash ^ (int) value) * 0x45d9f3b;
      hash ^= hash >>> 16;
    }
    return Integer.toUnsignedLong(hash);
  }
}
