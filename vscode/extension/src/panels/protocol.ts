// The messages between the extension and its pages. A page names a step or a node, never a file.

export interface RemarkView {
  text: string;
  /** "queue.c:12", or empty. */
  where: string;
  isHere: boolean;
}

export interface StepView extends RemarkView {
  thread: string;
  atFault: boolean;
  leftOutBefore: number;
}

export interface WitnessView {
  kind: "witness";
  rule: string;
  evidence: string;
  title: string;
  standing: string;
  staleness: string;
  steps: StepView[];
  /** The lines at fault, and then the call paths. */
  groups: { title: string; remarks: RemarkView[] }[];
  canReplay: boolean;
  hasPicture: boolean;
  current: number;
}

export type ToWitness = WitnessView | { kind: "current"; current: number };

export type FromWitness =
  | { kind: "select"; step: number }
  | { kind: "edit" }
  | { kind: "remark"; group: number; remark: number }
  | { kind: "replay" }
  | { kind: "picture" };

export interface ToGraph {
  title: string;
  svg: string;
}

export interface FromGraph {
  kind: "jump";
  /** The node's `URI:LINE`. */
  tooltip: string;
}
