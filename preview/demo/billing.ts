import { between, isoTime, pick, type Random, type Source, wave } from './source';

/** The customers of provisioning/solutions/billing/plans.csv: units used before the demo starts, and events a second. */
const CUSTOMERS = [
  { customer: 'alder-freight', used: 12_400_000, rate: 0.9 },
  { customer: 'birch-analytics', used: 7_150_000, rate: 0.7 },
  { customer: 'cedar-health', used: 4_420_000, rate: 0.3 },
  { customer: 'dogwood-games', used: 5_230_000, rate: 0.3 },
  { customer: 'elm-retail', used: 2_060_000, rate: 0.2 },
  { customer: 'fir-robotics', used: 1_310_000, rate: 0.1 },
  { customer: 'ginkgo-travel', used: 742_000, rate: 0.08 },
  { customer: 'hazel-media', used: 508_000, rate: 0.05 },
  { customer: 'juniper-farms', used: 196_000, rate: 0.03 },
  { customer: 'larch-energy', used: 87_000, rate: 0.02 },
];

const PRODUCTS = ['api', 'api', 'api', 'storage', 'storage', 'compute'];

export function billing(random: Random): Source {
  return {
    solution: 'billing',
    history: (nowMs) => {
      const now = new Date(nowMs);
      const lastMonth = (day: number): string =>
        isoTime(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1, day, 12));
      const record = (customer: string, day: number, units: number): object => ({
        id: `${customer}-day-${day}`,
        ts: lastMonth(day),
        customer,
        product: 'api',
        units,
      });
      const weekly = CUSTOMERS.flatMap(({ customer, used }) =>
        [3, 10, 17, 24].map((day) => record(customer, day, used / 5 + 100 * day))
      );
      return [{ usage: weekly }, { usage: [record('ginkgo-travel', 28, 100_000)] }];
    },
    opening: (nowMs) => {
      const records = CUSTOMERS.map(({ customer, used }) => ({ id: `opening-${customer}`, customer, units: used }));
      const faulty = [
        { id: 'opening-negative', customer: 'elm-retail', units: -40 },
        { id: 'opening-unknown', customer: 'maple-labs', units: 12 },
      ];
      return { usage: [...records, ...faulty].map((record) => ({ ...record, ts: isoTime(nowMs), product: 'api' })) };
    },
    tick: (nowMs) => {
      const load = 0.75 + 0.25 * wave(nowMs, 20, 0);
      const records = CUSTOMERS.filter(({ rate }) => random() < rate * load).map(({ customer }) => ({
        id: `${customer}-${nowMs}`,
        ts: isoTime(nowMs),
        customer,
        product: pick(random, PRODUCTS),
        units: between(random, 1, 12),
      }));
      const retried = records.filter(() => random() < 0.02);
      return { usage: [...records, ...retried], activity: records, visits: records };
    },
  };
}
