/** Later releases may add kinds of event. */
export type ShrinkEvent =
  | { readonly type: "notice" | "warning" | "detail"; readonly message: string }
  /** The input is being compiled for the first time. */
  | { readonly type: "observing"; readonly targets: readonly string[] }
  | {
      readonly type: "observed";
      readonly target: string;
      readonly failures: readonly string[];
      readonly seconds: number;
      /** The timings do not say whether the input is slower than its reference. */
      readonly isUndecided?: boolean;
    }
  /** `dir` is the failure's folder in the result. */
  | {
      readonly type: "progress";
      readonly dir: string;
      readonly pass: string;
      readonly ops: number;
      readonly calls: number;
    };
