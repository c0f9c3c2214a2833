import { divide, multiply } from '../values/arithmetic';
import { Rejection } from '../values/errors';
import { quote } from '../values/expect';
import { compareNumbers, NUMBER_LIMITS, toDouble } from '../values/numbers';
import { POWERS, scaleOf } from '../values/scaled';
import type { Numeric } from '../values/value';

import { calculated, type ExpressionFunction, literal, type Term, withinRange } from './term';

function ofTwo(left: Term, right: Term, calculate: (a: Numeric, b: Numeric) => Numeric): Term {
  // A result has no sign if it is zero.
  return calculated(left, right, (a, b) => (a === null || b === null ? null : withinRange(calculate(a, b)) || 0));
}

/** `domain` says what the number must be, and tests that. */
function ofDouble(
  calculate: (value: number) => number,
  domain?: readonly [expected: string, holds: (value: number) => boolean]
): ExpressionFunction {
  return {
    parameters: 'number',
    build: (number) =>
      ofTwo(number, literal(0), (value) => {
        if (domain && !domain[1](toDouble(value))) {
          throw new Rejection(`${number.subject} is ${quote(value)}, but must be ${domain[0]}`);
        }
        return calculate(toDouble(value));
      }),
  };
}

/** The root of the nearest double to 0.0169 is a hair off 0.13, so a short decimal's is taken from its digits. */
function squareRoot(value: number): number {
  const scale = scaleOf(value);
  if (scale > 0) {
    const root = Math.sqrt(Math.round(value * (POWERS[scale] as number)) * (scale % 2 === 1 ? 10 : 1));
    if (Number.isInteger(root)) {
      return root / (POWERS[Math.ceil(scale / 2)] as number);
    }
  }
  return Math.sqrt(value);
}

/** By squaring, so that it takes few steps. */
function wholePower(base: Numeric, exponent: number): Numeric {
  if (exponent <= 1) {
    return exponent === 0 ? 1 : base;
  }
  const root = wholePower(base, Math.floor(exponent / 2));
  const square = withinRange(multiply(root, root));
  return exponent % 2 === 0 ? square : withinRange(multiply(square, base));
}

/** A whole exponent gives what multiplying or dividing that often would. */
function power(base: Numeric, exponent: Numeric): Numeric {
  const times = toDouble(exponent);
  if (base === 0 && times < 0) {
    throw new Rejection('division by zero: 0 has no negative power');
  }
  if (typeof exponent !== 'number' || !Number.isSafeInteger(exponent)) {
    if (compareNumbers(base, 0) < 0) {
      throw new Rejection(`${quote(base)} is negative, and so has no power of ${quote(exponent)}`);
    }
    return Math.pow(toDouble(base), times);
  }
  const result = times < 0 ? divide(1, wholePower(base, -times)) : wholePower(base, times);
  if (result === null) {
    throw new Rejection(`a result is out of range: ${NUMBER_LIMITS}`);
  }
  return result;
}

export const MATH_FUNCTIONS: Record<string, ExpressionFunction> = {
  sqrt: ofDouble(squareRoot, ['0 or more to have a square root', (value) => value >= 0]),
  pow: { parameters: 'base, exponent', build: (base, exponent) => ofTwo(base, exponent, power) },
  log10: ofDouble(Math.log10, ['above 0 to have a logarithm', (value) => value > 0]),
  sin: ofDouble(Math.sin),
  cos: ofDouble(Math.cos),
  atan2: { parameters: 'y, x', build: (y, x) => ofTwo(y, x, (a, b) => Math.atan2(toDouble(a), toDouble(b))) },
  radians: ofDouble((degrees) => (degrees / 180) * Math.PI),
  degrees: ofDouble((radians) => (radians / Math.PI) * 180),
};
