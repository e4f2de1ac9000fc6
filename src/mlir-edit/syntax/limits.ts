/** The limit on the nesting of regions, since walking the tree recurses once per level. Real programs stay under 20. */
export const MAX_NESTING = 200;

/** The limit on the size of a program's text, not counting large literals. It allows about two million ops. */
export const MAX_TEXT_BYTES = 256 << 20;

export class LimitError extends Error {
  constructor(excess: string) {
    super(`the program has ${excess}, which is past mlir-shrink's limit`);
  }
}
