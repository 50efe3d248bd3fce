/** Validated manifests, as plain JSON. The journal stores these, so a change to a type here needs a migration. */

export type Spec = LoopSpec | GraphSpec;

export type Predicate =
  | { op: "all" | "any"; filters: Predicate[] }
  | { op: "not"; filter: Predicate }
  | { op: "eq"; field: string; value: string }
  | { op: "in"; field: string; values: string[] }
  | { op: "exists"; field: string };

/** A string is the author's own shell line; a list is argv. */
export type Command = string | string[];

export type Check = { serve?: string[] } & (
  | { type: "command"; command: string[] }
  | { type: "build_succeeds"; command: Command }
  | { type: "test_passes"; command: Command; min_pass_rate: number; report?: string }
  | { type: "http_status"; url: string; status: number; body_contains?: string; body_not_contains?: string }
  | { type: "grep_output"; pattern: string; source: "stdout" | "stderr" | "transcript"; should_match: boolean }
  | { type: "file_exists"; path: string; contains?: string }
  | {
      type: "screenshot";
      url: string;
      selector?: string;
      text?: string;
      baseline?: string;
      tolerance: number;
      description?: string;
    }
  | { type: "merged"; paths: string[] }
);

/** Where an `env` table stands in its manifest. Its values are read from there each time a process takes the run. */
export interface EnvRef {
  file: string;
  path: (string | number)[];
  names: string[];
}

export interface Branches {
  onSuccess?: Action;
  onFailure?: Action;
}

export interface GateAction extends Branches {
  do: "gate";
  checks: Check[];
  in?: string;
  timeoutMs: number;
  pollMs?: number;
  env?: EnvRef;
  /** False for `gate = false`: no agent is allowed to run it, and it is not held to the original tests. */
  judges: boolean;
}

export interface Backoff {
  shape: "fixed" | "linear" | "exponential";
  ms: number;
}

export type Action =
  | { do: "prompt"; slot: string; text: string; backoff?: Backoff }
  | { do: "finish" | "fail" | "escalate"; reason: string }
  | ({ do: "approve"; question: string } & Branches)
  | GateAction;

export interface Rule {
  name: string;
  when: Predicate;
  then: Action;
  timeoutMs?: number;
}

export interface Slot {
  name: string;
  kind: string;
  args: string[];
  prompt?: string;
  /** The key of its tree in `places`. Slots that share a `cwd` share a place. */
  place: string;
  env?: EnvRef;
  /** The slots whose snapshot it takes: always if `declared`, else when that slot's turn prompts it. */
  follows?: { slots: string[]; declared: boolean };
  context: "keep" | "fresh";
}

/** A folder that the user named, as an absolute path, or a worktree that the run makes. */
export type Place = { cwd: string } | { branch?: string; base?: string };

export interface Budget {
  timeoutMs?: number;
  maxCostUsd?: number;
  maxTokens?: number;
}

export interface Settings extends Budget {
  name: string;
  /** The manifest's absolute path. */
  file: string;
  vars: Record<string, string>;
  maxIterations?: number;
  notify?: string[];
  copy: string[];
  setup?: string[][];
  protect: string[];
  unprotect: string[];
}

/** A field that an agent is asked to put in its handoff. */
export interface Ask {
  key: string;
  /** What it is compared with. */
  values: string[];
  /** Whether a predicate reads it, rather than only a template. */
  tested?: boolean;
  /** Whether its absence would be taken for an answer, as it is under `not`. */
  required?: boolean;
  list?: boolean;
}

export interface LoopSpec extends Settings {
  type: "loop";
  slots: Slot[];
  places: Record<string, Place>;
  rules: Rule[];
  /** Acts once in the first slot's tree, before any agent starts. */
  before?: Action;
  onBlocked: "escalate" | "pause" | "auto";
  blockedRules: { pattern: string; keys: string[] }[];
  strict: boolean;
  turnTimeoutMs: number;
  handoffDir?: string;
  /** The slot that resolves a conflict when the run lands. */
  onConflict?: string;
  /** The handoff fields that the graph around it reads, by slot. */
  asks?: Record<string, Ask[]>;
  /** Present when the loop was compiled from a task. */
  task?: { label?: string; escalation: "stop" | "notify" | "revert" };
}

export type Items = { list: string[] } | { file: string } | { field: string };

export interface Node {
  name: string;
  /** The key of its loop in `loops`. */
  loop: string;
  /** Templates over the graph's variables, `item` and earlier nodes' handoffs. */
  vars: Record<string, string>;
  needs: string[];
  forEach?: Items;
  bestOf?: { count: number; kinds: string[] };
  /** The key in `loops` of the loop that resolves a conflict in this node's merges. */
  onConflict?: string;
  /** On Temporal, only the workers of this queue take it. */
  queue?: string;
}

export interface Edge {
  from: string;
  to: string;
  when?: Predicate;
  timeoutMs?: number;
}

export interface GraphSpec extends Settings {
  type: "graph";
  /** Whether it was compiled from a pipeline. */
  pipeline: boolean;
  entry: string[];
  nodes: Node[];
  edges: Edge[];
  loops: Record<string, LoopSpec>;
  maxConcurrent: number;
  failFast: boolean;
  onConflict?: string;
}

export interface Kind {
  name: string;
  /** The executable of a harness, looked up on PATH. */
  program: string;
  command?: string[];
  maxConcurrent: number;
  midTurnInjection: boolean;
  startupKeys: string[];
  startupSettleMs: number;
  multilinePasteSettleMs: number;
  silenceTimeoutMs: number;
}

export type Kinds = Record<string, Kind>;
