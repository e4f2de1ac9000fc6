/** Regions inside regions. Real programs stay under 20; walking the tree recurses this deep. */
export const MAX_NESTING = 200;

/** Text other than large literals. That is about two million ops. */
export const MAX_TEXT_BYTES = 256 << 20;

export class LimitError extends Error {
  constructor(excess: string) {
    super(`the program has ${excess}, which is past mlir-shrink's limit`);
  }
}
