import { splitNumber } from 'lossless-json';

/** A fraction is shown whole up to so many decimals, or significant digits, since prices have them. */
const WHOLE_UP_TO = 6;
/** Beyond this exponent, either way, the zeros would be harder to read than the exponent. */
const MAX_PLAIN_EXPONENT = 30;

/** It takes text, and so rounds the decimal itself and not the nearest double. */
const rounding = new Intl.NumberFormat('en-US', {
  maximumFractionDigits: 4,
  maximumSignificantDigits: 4,
  roundingPriority: 'morePrecision',
});

export interface QuantityText {
  /** Every digit, with no separators. */
  exact: string;
  /** Such as "≈1,234.5679". Undefined if the number is short enough to be shown whole. */
  rounded: string | undefined;
}

/** Takes a number as JSON spells it. */
export function quantityText(json: string): QuantityText {
  const { sign, digits, exponent } = splitNumber(json);
  if (Math.abs(exponent) > MAX_PLAIN_EXPONENT) {
    return { exact: json, rounded: undefined };
  }
  const exact = /e/i.test(json) ? sign + withoutExponent(digits, exponent) : json;
  const isShort = Math.min(digits.length, digits.length - 1 - exponent) <= WHOLE_UP_TO;
  return { exact, rounded: isShort ? undefined : `≈${rounding.format(exact as Intl.StringNumericLiteral)}` };
}

function withoutExponent(digits: string, exponent: number): string {
  if (exponent < 0) {
    return `0.${'0'.repeat(-exponent - 1)}${digits}`;
  }
  const [whole, fraction] = [digits.slice(0, exponent + 1).padEnd(exponent + 1, '0'), digits.slice(exponent + 1)];
  return fraction ? `${whole}.${fraction}` : whole;
}

/** Cuts a number where its thousands separators go. */
export function splitThousands(exact: string): string[] {
  const whole = /^-?\d*/.exec(exact)?.[0] ?? '';
  const groups = whole.split(/(?<=\d)(?=(?:\d{3})+$)/);
  return [...groups.slice(0, -1), `${groups.at(-1)}${exact.slice(whole.length)}`];
}

/** For a chart's point, whose further digits a double may have lost. */
export function formatDouble(value: number): string {
  const { exact, rounded } = quantityText(String(value));
  return rounded ?? `${Math.abs(value) > Number.MAX_SAFE_INTEGER ? '≈' : ''}${splitThousands(exact).join(',')}`;
}
