import type { Budget, GraphSpec } from "../../manifest/spec.ts";
import { toEdit } from "../draft.ts";
import type { Note } from "../notes.ts";
import { type Ending, newRunState, type PassedGate, type Result, type RunInput, type RunState } from "../run.ts";
import type { Spend } from "../spend.ts";

/** A tree that flows along an edge. */
export interface Work {
  commit: string;
  branch?: string;
  /** The user's own folder, if that is where the tree is. */
  inPlace?: string;
  checked?: boolean;
  accepted?: string;
  /** When it was made, as a count of steps. */
  order: number;
}

/** One child run of an activation: the only one, an item of a fan-out, or an attempt of a race. */
export interface Job {
  item?: string;
  kind?: string;
  /** Set once it has started. */
  effect?: string;
  end?: { ok: boolean; outcome: string; work: Work | null };
}

export interface Activation {
  /** The nodes whose work it starts from. */
  after: string[];
  stage: "waiting" | "inputs" | "items" | "jobs" | "outputs";
  /** Null for the run's own starting tree. */
  from: Work | null;
  jobs: Job[];
  /** A node before it has run again, so what it gives will not count. */
  outdated?: boolean;
}

/** A node that has never been activated has no entry. */
export interface NodeState {
  state: "pending" | "running" | "succeeded" | "failed" | "skipped";
  activation?: Activation;
  /** The nodes that activated it while it was running. */
  again?: string[];
  outcome?: string;
  detail?: string;
  /** What its successors start from. A fan-out in which only some items failed has it, and `passes`. */
  work?: Work;
  passes?: boolean;
  fields?: Record<string, string>;
  failedItems?: string[];
  /** An edge with a `when` took up its failure. */
  handled?: boolean;
  /** A later node's work includes it. */
  absorbed?: boolean;
  /** It is in a cycle that has come round since it ran. */
  stale?: boolean;
}

export interface Merge {
  /** Null for the graph's result. */
  node: string | null;
  sources: Work[];
}

export type GraphEffect =
  | {
      do: "child";
      node: string | null;
      child: string;
      label: string;
      loop: string;
      vars: Record<string, string>;
      kind?: string;
      from: Work | null;
      /** Whether it gets worktrees even for slots that name a `cwd`. */
      isolate: boolean;
      budget: Budget;
      /** Set on a child that resolves a conflict: what is still to be merged into its work. */
      then?: Work[];
    }
  | ({ do: "merge"; resolvable: boolean } & Merge)
  | { do: "items"; node: string; file: string; from: Work | null }
  | { do: "close"; work: Work | null };

export type GraphInput =
  | RunInput
  | { is: "child-progress"; effect: string; spend: Spend; waiting: RunState<unknown>["waiting"] }
  | { is: "child-ended"; effect: string; spend: Spend; result: Result }
  | { is: "merged"; effect: string; work: Omit<Work, "order"> }
  /** `commit` holds the conflict's markers; `rest` has not been merged yet. */
  | { is: "conflict"; effect: string; commit: string; paths: string[]; rest: Work[] }
  | { is: "listed"; effect: string; items: string[] };

export interface GraphState extends RunState<GraphEffect> {
  nodes: Record<string, NodeState>;
  /** The nodes that have an activation, oldest first. */
  active: string[];
  started: boolean;
  iterations: number;
  children: number;
  firstFired: Record<number, number>;
  /** What the children that are running last reported, by effect. */
  live: Record<string, { spend: Spend; waiting: RunState<unknown>["waiting"] }>;
  /** What the children that have ended spent. */
  spent: Spend;
  gates: PassedGate[];
  lastOutcome: string | null;
  /** Why no more nodes may be activated. */
  exhausted: Ending | null;
  /** The run's ending, while its last nodes' trees are being merged. */
  concluding: Ending | null;
  final: Work | null;
}

export interface GraphDraft {
  spec: GraphSpec;
  state: GraphState;
  notes: Note[];
}

export function newGraphState(run: string, now: number): GraphState {
  return {
    ...newRunState<GraphEffect>(run, now),
    ...{ nodes: {}, active: [], started: false, iterations: 0, children: 0, firstFired: {}, live: {}, gates: [] },
    ...{ spent: { costUsd: null, tokens: null }, lastOutcome: null, exhausted: null, concluding: null, final: null },
  };
}

export function editNode({ state: { nodes } }: GraphDraft, name: string): NodeState {
  nodes[name] = toEdit(nodes, name) ?? { state: "pending" };
  return nodes[name];
}
