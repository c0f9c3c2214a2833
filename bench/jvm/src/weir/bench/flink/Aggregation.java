package weir.bench.flink;

import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import weir.bench.Event;
import weir.bench.Totals;
import weir.bench.Workload;

/** The job. Its windows add themselves to `CHECKSUM` when they fire. */
final class Aggregation {
  static final LongAdder CHECKSUM = new LongAdder();

  static JobGraph jobOf(Workload workload, Configuration configuration, boolean inSql) {
    var environment = new StreamExecutionEnvironment(configuration);
    var events =
        environment
            .fromSource(new BatchNumbers(workload), WatermarkStrategy.noWatermarks(), "batches")
            .flatMap(new BatchParser(workload.file()))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Event>forBoundedOutOfOrderness(Duration.ofSeconds(30))
                    .withTimestampAssigner((event, previous) -> event.ts));
    if (inSql) {
      HopQuery.addTo(events);
    } else {
      events
          .keyBy(event -> event.key)
          .window(windowsOf(workload))
          .aggregate(new Accumulate(), new Release(workload.slides()))
          .sinkTo(new DiscardingSink<>());
    }
    return environment.getStreamGraph().getJobGraph();
  }

  private static WindowAssigner<Object, TimeWindow> windowsOf(Workload workload) {
    if (workload.slides()) {
      return SlidingEventTimeWindows.of(Duration.ofMinutes(5), Duration.ofSeconds(10));
    }
    return workload.hasIdleGap()
        ? EventTimeSessionWindows.withGap(Workload.WINDOW)
        : TumblingEventTimeWindows.of(Workload.WINDOW);
  }

  private static final class Accumulate implements AggregateFunction<Event, Totals, Totals> {
    @Override
    public Totals createAccumulator() {
      return new Totals();
    }

    @Override
    public Totals add(Event event, Totals totals) {
      return totals.add(event);
    }

    @Override
    public Totals merge(Totals one, Totals other) {
      return one.merge(other);
    }

    @Override
    public Totals getResult(Totals totals) {
      return totals;
    }
  }

  private record Release(boolean slides) implements WindowFunction<Totals, Totals, String, TimeWindow> {
    @Override
    public void apply(String key, TimeWindow window, Iterable<Totals> results, Collector<Totals> output) {
      for (Totals totals : results) {
        CHECKSUM.add(slides ? totals.checksum(key, window.getEnd()) : totals.checksum(key));
        output.collect(totals);
      }
    }
  }
}
