// Numbers as decimal digits.

/**
 * The digits of a finite number, without its sign. Unlike toFixed, it rounds the decimal that
 * people see, so 1.005 becomes 1.01.
 * @param {number | bigint} value
 * @param {number} least digits after the point
 * @param {number} most
 * @param {number} [shift] multiplies by this power of ten
 * @returns {[whole: string, fraction: string]}
 */
export function digitsOf(value, least, most, shift = 0) {
  if (typeof value === 'bigint') {
    return [String((value < 0 ? -value : value) * 10n ** BigInt(shift)), '0'.repeat(least)];
  }
  const [mantissa, exponent] = Math.abs(value).toExponential().replace('.', '').split('e');
  const kept = Number(exponent) + shift + most + 1;
  const truncated = BigInt(mantissa.padEnd(kept, '0').slice(0, Math.max(kept, 0)));
  const digits = String(truncated + (mantissa[kept] >= '5' ? 1n : 0n)).padStart(most + 1, '0');
  const point = digits.length - most;
  return [digits.slice(0, point), digits.slice(point).replace(/0+$/, '').padEnd(least, '0')];
}

/** @param {string} digits */
export const withGrouping = (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ',');
