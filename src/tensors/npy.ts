/** This file reads and writes NumPy's `.npy` format. A file may hold several arrays, as `iree-run-module` allows. */
import { countOf, TensorError, widthOf, type Tensor } from "./tensor.ts";

const MAGIC = "\x93NUMPY";
const KINDS: Readonly<Record<string, string>> = { f: "f", i: "i", u: "ui", c: "cf" };

export const fitsNpy = (element: string): boolean =>
  widthOf(element) !== undefined && !/^(bf|f8)/.test(element);

export function readNpy(file: Buffer): Tensor[] {
  const tensors: Tensor[] = [];
  for (let at = 0; at < file.length || tensors.length === 0;) {
    if (file.toString("latin1", at, at + 6) !== MAGIC || file.length < at + 12)
      throw new TensorError("it is not a .npy file");
    const lengthBytes = file[at + 6] === 1 ? 2 : 4;
    const headerStart = at + 8 + lengthBytes;
    const start = headerStart + file.readUIntLE(at + 8, lengthBytes);
    const { shape, element } = parseHeader(file.toString("latin1", headerStart, start));
    at = start + countOf(shape) * (widthOf(element) ?? 1);
    if (!(at <= file.length)) throw new TensorError("it is cut short");
    tensors.push({ shape, element, data: file.subarray(start, at) });
  }
  return tensors;
}

function parseHeader(header: string): Pick<Tensor, "shape" | "element"> {
  const [, type = "", kind = "", bytes] = /'descr':\s*'([<>|=]?(\w)(\d*))'/.exec(header) ?? [];
  const shape = /'shape':\s*\(([\d,\s]*)\)/.exec(header)?.[1];
  const element = kind === "b" ? "i1" : `${KINDS[kind] ?? kind}${8 * Number(bytes)}`;
  if (shape === undefined || !type) throw new TensorError("its header cannot be read");
  if (type.startsWith(">") || !fitsNpy(element))
    throw new TensorError(`its element type '${type}' is not one that IREE reads`);
  if (/'fortran_order':\s*True/.test(header))
    throw new TensorError("it is in Fortran order; save it with numpy.ascontiguousarray");
  return { shape: (shape.match(/\d+/g) ?? []).map(Number), element };
}

export function writeNpy({ shape, element, data }: Tensor): Buffer {
  const width = widthOf(element) ?? 1;
  const kind = element === "i1" ? "b" : element.replace(/^s/, "").charAt(0);
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const fields = `{'descr': '${width === 1 ? "|" : "<"}${kind}${width}', 'fortran_order': False, 'shape': (${sizes}), }`;
  const header = `${fields.padEnd(Math.ceil((fields.length + 11) / 64) * 64 - 11)}\n`;
  const preamble = Buffer.from(`${MAGIC}\x01\x00\x00\x00${header}`, "latin1");
  preamble.writeUInt16LE(header.length, 8);
  return Buffer.concat([preamble, data]);
}
