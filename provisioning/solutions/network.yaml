name: network
description: Rolls endpoints up from sub-regions to regions, and merges those into networks
streams:
  - { name: sub-regions, retention: 0 }
  - { name: networks, retention: 0 }

  - name: uplinks
    description: Each region's octet counter has 32 bits, and overflows every few minutes.
    time: { field: ts, grace: 5s }
    retention: 1d
    functions:
      - name: traffic
        aggregate:
          groupBy: [network, region]
          period: minute
          values:
            octets: { op: increase, field: ifInOctets, wrap: 32 }
            octetRate: { op: rate, field: ifInOctets, wrap: 32 }
            bps: { formula: round(8 * octetRate) }

  - name: probes
    description: The last five minutes of each region's pings, every ten seconds.
    time: { field: ts, grace: 5s }
    retention: 1d
    functions:
      - name: recent
        aggregate:
          groupBy: [network, region]
          period: 5m
          every: 10s
          values:
            pings: { op: count }
            roundTripMs: { op: avg, field: roundTripMs }

topologies:
  - name: coverage
    description: A back end. A source writes -1 for a count or a region that it does not know.
    stream: sub-regions
    staleAfter: 2m
    history: { interval: 10s, retention: 1d }
    levels:
      - { name: sub-region, key: subRegion }
      - { name: region, key: region }
      - { name: network, key: network }
    kpis:
      - &endpoints
        name: endpoints
        op: sum
        field: endpoints
        ignoreValues: &unknown [-1, { field: region, value: -1 }]
        defaultValue: -1
      - { name: offline, op: sum, field: offline, ignoreValues: *unknown }
      - { name: offlineShare, formula: 100 * offline / endpoints }
      - { name: latencyMs, op: avg, field: latencyMs, weight: endpoints, ignoreValues: *unknown }

  - name: networks
    description: A front end. It merges the regions into the networks that it knows.
    history: { interval: 10s, retention: 1d }
    levels:
      - { name: region, key: region }
      - { name: network, key: network, label: title, stream: networks }
    kpis: [*endpoints]
    merge:
      # With `url` and `secret`, a back end is another engine.
      remotes: [{ name: local, topology: coverage }]
      interval: 10s
      limitResult: { level: network }
