name: calls
description: Pairs the start, interim and stop records of calls, in whatever order they arrive
streams:
  - name: records
    time: { field: ts }
    retention: 1d
    functions:
      - name: pair
        script:
          groupBy: [callId]
          alertAfter: 4h
          code: |
            function onEvent(record, session) {
              const call = session.data;
              call.trunk = record.trunk;
              if (record.type === 'start' || record.type === 'stop') {
                call[record.type] = record.ts;
              } else if (record.type !== 'interim') {
                throw new Error(`unknown type of record: ${record.type}`);
              }
              if (call.start && call.stop) {
                finish(session);
              } else {
                session.setTimeout(2 * 60 * 1000);
              }
            }

            function onTimeout(session) {
              // Interim records alone have arrived after their call left, and add nothing to it.
              if (session.data.start || session.data.stop) {
                finish(session);
              } else {
                session.discard();
              }
            }

            // Without its start or stop, a call is known to have lasted from its first record to its last.
            function finish(session) {
              const { data, meta } = session;
              const seconds = (Date.parse(meta.lastEventAt) - Date.parse(meta.firstEventAt)) / 1000;
              const call = { trunk: data.trunk, complete: Boolean(data.start && data.stop), seconds };
              session.flush(call, { time: meta.firstEventAt });
            }

  - name: trunks
    from: records
    retention: 7d
    functions:
      - name: per-minute
        aggregate:
          groupBy: [trunk]
          period: minute
          maxWait: 3m
          values:
            calls: { op: count }
            seconds: { op: sum, field: seconds }
            incomplete: { op: count, where: complete == false }
