import { SECOND_MS } from '../../engine/model/duration';

import { between, type Events, isoTime, type Random, type Source, wave } from './source';

const UNKNOWN = -1;
const REPORT_EVERY_TICKS = 5;

const OCTETS_PER_SECOND_AND_ENDPOINT = 1024;

const REGIONS = [
  { network: 'north', region: 'fjords', offlineShare: 0.012, latencyMs: 38 },
  { network: 'north', region: 'lakes', offlineShare: 0.006, latencyMs: 21 },
  { network: 'north', region: 'tundra', offlineShare: 0.045, latencyMs: 64 },
  { network: 'south', region: 'coast', offlineShare: 0.008, latencyMs: 17 },
  { network: 'south', region: 'delta', offlineShare: 0.021, latencyMs: 29 },
];

const NO_COUNTS = { endpoints: UNKNOWN, offline: UNKNOWN, latencyMs: UNKNOWN };

/** What the KPIs leave out: counts that are unknown, in a region with and one without others, and an unknown region. */
const IGNORED = [
  { network: 'north', region: 'lakes', subRegion: 'lakes-5', ...NO_COUNTS },
  { network: 'south', region: 'islands', subRegion: 'islands-1', ...NO_COUNTS },
  { network: 'south', region: UNKNOWN, subRegion: 'unassigned-1', endpoints: 250, offline: 250, latencyMs: 900 },
];

/** The front end knows a network with no regions, and does not know `lab`. */
const KNOWN_NETWORKS = [
  { network: 'north', title: 'Northern network' },
  { network: 'south', title: 'Southern network' },
  { network: 'west', title: 'Western network (planned)' },
];
const LAB = { network: 'lab', region: 'bench', subRegion: 'bench-1', endpoints: 40, offline: 0, latencyMs: 2 };

export function network(random: Random): Source {
  const subRegions = REGIONS.flatMap((region) =>
    [1, 2, 3, 4].map((number) => ({
      ...region,
      subRegion: `${region.region}-${number}`,
      endpoints: between(random, 8, 40) * 100,
    }))
  );
  const reports = (nowMs: number): object[] => [
    ...subRegions.map(({ offlineShare, latencyMs, ...place }, index) => ({
      ...place,
      offline: Math.round(place.endpoints * offlineShare * (1 + 0.6 * wave(nowMs, 9, index) + 0.2 * random())),
      latencyMs: Math.round(latencyMs * (1 + 0.2 * wave(nowMs, 6, index) + 0.1 * random())),
    })),
    ...IGNORED,
    LAB,
  ];

  const endpointsIn = (name: string): number =>
    subRegions.reduce((sum, { region, endpoints }) => sum + (region === name ? endpoints : 0), 0);
  // It depends on the time alone, so the counter goes on after a restart of the feed.
  const uplinks = (nowMs: number): object[] =>
    REGIONS.map(({ network, region }, index) => {
      const seconds = nowMs / SECOND_MS + 60 * wave(nowMs, 15, index);
      const octets = Math.floor(seconds * endpointsIn(region)) * OCTETS_PER_SECOND_AND_ENDPOINT;
      return { ts: isoTime(nowMs), network, region, ifInOctets: octets % 2 ** 32 };
    });
  const probes = (nowMs: number): object[] =>
    REGIONS.map(({ network, region, latencyMs }, index) => ({
      ts: isoTime(nowMs),
      network,
      region,
      roundTripMs: Math.round(latencyMs * (1 + 0.4 * wave(nowMs, 20, index) + random())),
    }));

  let ticks = 0;
  return {
    solution: 'network',
    opening: (nowMs) => ({ networks: KNOWN_NETWORKS, 'sub-regions': reports(nowMs) }),
    tick: (nowMs): Events =>
      ticks++ % REPORT_EVERY_TICKS === 0
        ? { 'sub-regions': reports(nowMs), uplinks: uplinks(nowMs), probes: probes(nowMs) }
        : {},
  };
}
