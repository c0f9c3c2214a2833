import Big from 'big.js';
import fc from 'fast-check';

export const SEEDED = { seed: 20240331, numRuns: 300 };

/** An independent decimal implementation to compare with. */
export const Exact = Big();
Exact.DP = 800;

const scaled = (units, exponent) => fc.tuple(units, exponent).map(([digits, power]) => `${digits}e${power}`);

/** Numbers as text: prices, doubles with all their digits, the edge of 2^53, and ones that no double holds. */
export const numberTexts = fc.oneof(
  fc.integer({ min: -1000, max: 1000 }).map(String),
  fc.integer({ min: -1e6, max: 1e6 }).map((cents) => (cents / 100).toFixed(2)),
  fc.double({ min: -1e30, max: 1e30, noNaN: true }).map(String),
  fc.bigInt({ min: 2n ** 53n - 5n, max: 2n ** 53n + 5n }).map(String),
  scaled(fc.bigInt({ min: -(10n ** 15n), max: 10n ** 15n }), fc.integer({ min: -25, max: 2 })),
  scaled(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), fc.integer({ min: -40, max: 10 }))
);
