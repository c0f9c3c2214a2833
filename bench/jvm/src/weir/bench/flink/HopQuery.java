package weir.bench.flink;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import weir.bench.Event;
import weir.bench.Totals;

/** Sliding windows in Flink SQL, which adds an event to one slice, where the DataStream API adds it to each window. */
final class HopQuery {
  private static final String QUERY =
      """
      SELECT `key`, window_end, COUNT(*), SUM(`bytes`), MIN(`bytes`), MAX(`bytes`)
      FROM HOP(TABLE events, DESCRIPTOR(rowtime), INTERVAL '10' SECOND, INTERVAL '5' MINUTE)
      GROUP BY `key`, window_start, window_end
      """;

  static void addTo(DataStream<Event> events) {
    var tables = StreamTableEnvironment.create(events.getExecutionEnvironment());
    tables.getConfig().set("table.local-time-zone", "UTC");
    tables.createTemporaryView(
        "events",
        events,
        Schema.newBuilder()
            .columnByMetadata("rowtime", DataTypes.TIMESTAMP(3))
            .watermark("rowtime", "SOURCE_WATERMARK()")
            .build());
    Table results = tables.sqlQuery(QUERY);
    // Flink's own rows, so that nothing is converted.
    tables
        .<RowData>toDataStream(results, results.getResolvedSchema().toPhysicalRowDataType().bridgedTo(RowData.class))
        .map(HopQuery::note, Types.LONG)
        .sinkTo(new DiscardingSink<>());
  }

  private static long note(RowData row) {
    var totals = new Totals();
    totals.count = row.getLong(2);
    totals.sum = row.getLong(3);
    totals.min = row.getLong(4);
    totals.max = row.getLong(5);
    Aggregation.CHECKSUM.add(totals.checksum(row.getString(0).toString(), row.getTimestamp(1, 3).getMillisecond()));
    return totals.count;
  }
}
