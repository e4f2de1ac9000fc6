export type StageKind = "compile" | "run";
