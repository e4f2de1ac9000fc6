/**
 * IREE packs two elements of 4 bits into a byte, with the first in the low bits. The runner takes them only as a file.
 */
import { countOf, tensorOf, type Tensor } from "./tensor.ts";
import { typeText } from "./text.ts";

export const isPacked = (element: string): boolean => /^(u?i4|f4E2M1FN)$/.test(element);

/** Packs a tensor that has one byte for each element. */
export function packed({ shape, data }: Tensor, element: string): Tensor {
  const codeAt = (i: number): number => (data[i] ?? 0) & 15;
  const bytes = tensorOf(
    [Math.ceil(countOf(shape) / 2)],
    "ui8",
    (i) => codeAt(2 * i) | (codeAt(2 * i + 1) << 4),
  );
  return { shape, element, data: bytes.data, verbatim: `${typeText({ shape, element })}=@` };
}

/** Gives each element of a packed tensor a byte of its own. */
export const unpacked = ({ shape, data }: Tensor): Tensor =>
  tensorOf(shape, "ui8", (i) => ((data[i >> 1] ?? 0) >> (4 * (i % 2))) & 15);
