/** This file reads and writes f16 and floats of 8 bits. Each such type has so few values that a table holds them all. */

// The library converts whole arrays 50 times as fast as single elements, so only its arrays are used.
import { Float16Array } from "@petamoriken/float16";

let halves: Float32Array | undefined;

/** Returns the value of each bit pattern of f16. */
export const halfValues = (): Float32Array =>
  (halves ??= Float32Array.from(new Float16Array(new Uint16Array(2 ** 16).map((_, bits) => bits).buffer)));

/** Rounds numbers to f16, and returns their bytes. */
export const halfBytes = (values: Float64Array): Buffer => Buffer.from(new Float16Array(values).buffer);

/** Returns the value of each of the 256 bit patterns of a type such as `f8E4M3FN`. */
export function smallFloatValues(element: string): number[] {
  const [, exponentText, mantissaText, ownBias, suffix = ""] =
    /^f8E(\d)M(\d)(?:B(\d+))?(\w*)$/.exec(element) ?? [];
  const [exponentBits, mantissaBits] = [Number(exponentText), Number(mantissaText)];
  const bias = Number(ownBias ?? 2 ** (exponentBits - 1) - (suffix === "FNUZ" ? 0 : 1));
  return Array.from({ length: 256 }, (_, bits) => {
    // The type E8M0 has no sign, no mantissa and no zero.
    if (mantissaBits === 0) return bits === 255 ? NaN : 2 ** (bits - bias);
    const [sign, exponent] = [bits < 128 ? 1 : -1, (bits & 127) >> mantissaBits];
    const fraction = (bits % 2 ** mantissaBits) / 2 ** mantissaBits;
    if (suffix === "FNUZ" ? bits === 128 : suffix === "FN" && (bits & 127) === 127) return NaN;
    if (suffix === "" && exponent === 2 ** exponentBits - 1) return fraction === 0 ? sign * Infinity : NaN;
    return sign * (exponent === 0 ? 2 * fraction : 1 + fraction) * 2 ** (exponent - bias);
  });
}

/** Returns a function that gives the bit pattern of the type's nearest value. */
export function smallFloatEncoder(element: string): (value: number) => number {
  const values = smallFloatValues(element);
  const patterns = new Map(values.map((value, bits) => [value, bits] as const).reverse());
  const finite = values.filter(Number.isFinite);
  const nearest = (value: number): number =>
    finite.reduce((best, each) => (Math.abs(each - value) < Math.abs(best - value) ? each : best));
  return (value) => patterns.get(value) ?? patterns.get(Number.isFinite(value) ? nearest(value) : NaN) ?? 0;
}
