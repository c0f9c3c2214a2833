/** The powers of ten that a double holds exactly. */
export const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Two decimals of at most 15 digits never share a double, so below this `units / 10^scale` stands for its decimal. */
export const MAX_UNITS = 1e15;

const MAX_SCALE = POWERS.length - 1;

/** Most numbers have no more decimal places than this. */
const USUAL_SCALE = 4;

/** The fewest decimal places that make a whole number below MAX_UNITS of the double; -1 if none do. */
export function scaleOf(value: number): number {
  for (let scale = 0; scale <= MAX_SCALE; scale++) {
    const power = POWERS[scale] as number;
    const units = Math.round(value * power);
    if (!(Math.abs(units) < MAX_UNITS)) {
      break;
    }
    if (units / power === value) {
      return scale;
    }
    if (scale === USUAL_SCALE && !fitsLargestScale(value)) {
      break;
    }
  }
  return -1;
}

/** What fits any scale fits the largest, so one test rules out a double that uses all its digits. */
function fitsLargestScale(value: number): boolean {
  const size = Math.abs(value);
  let scale = USUAL_SCALE;
  while (scale < MAX_SCALE && size * (POWERS[scale + 1] as number) < MAX_UNITS) {
    scale++;
  }
  const power = POWERS[scale] as number;
  return Math.round(size * power) / power === size;
}
