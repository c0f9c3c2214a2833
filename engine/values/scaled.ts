/** The powers of ten that a double holds exactly. */
export const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Two decimals of at most 15 digits never share a double, so below this `units / 10^scale` stands for its decimal. */
export const MAX_UNITS = 1e15;

/** The fewest decimal places that make a whole number below MAX_UNITS of the double; -1 if none do. */
export function scaleOf(value: number): number {
  for (let scale = 0; scale < POWERS.length; scale++) {
    const power = POWERS[scale] as number;
    const units = Math.round(value * power);
    if (!(Math.abs(units) < MAX_UNITS)) {
      break;
    }
    if (units / power === value) {
      return scale;
    }
  }
  return -1;
}
