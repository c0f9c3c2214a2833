import type { Template } from './template';

export const NETWORK: Template = {
  label: 'Network KPIs',
  about: "Rolls each endpoint's latest state up to its site, its region and the whole network.",
  yaml: `name: network
description: Availability and latency for each site and region
streams:
  - name: endpoints
    retention: 0 # the topology keeps each endpoint's latest state
    keepEvents: 7d
topologies:
  - name: health
    stream: endpoints
    levels:
      - { name: endpoint, key: endpoint }
      - { name: site, key: site }
      - { name: region, key: region }
      - { name: network }
    kpis:
      - { name: endpoints, op: count }
      - { name: offline, op: count, where: status == "offline" }
      - { name: availability, formula: "round(100 * (endpoints - offline) / endpoints, 2)" }
      # An endpoint reports -1 if it could not measure.
      - { name: latencyMs, op: avg, field: latencyMs, ignoreValues: [-1] }
`,
  sample: `endpoint,site,region,status,latencyMs
ap-1,harbour,north,online,10
ap-2,harbour,north,online,20
ap-3,airport,north,offline,-1
ap-4,old town,south,online,30
ap-5,old town,south,online,60
`,
};
