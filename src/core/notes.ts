import type { Handoff } from "./field.ts";
import type { GateResult } from "./gate-result.ts";
import type { Seen } from "./predicate.ts";
import type { Ending, Escalation } from "./run.ts";

export interface Trial {
  rule: string;
  held: boolean;
  saw: Seen;
}

/** A recorded decision. Progress, `logs`, `explain`, the board and the dashboard are all drawn from these. */
export type Note =
  | { is: "tree"; slot: string; cwd: string; branch: string | null }
  | { is: "turn-start"; slot: string; turn: number; attempt: number; by: string }
  | {
      is: "turn-end";
      slot: string;
      turn: number;
      ms: number;
      /** The snapshots before and after the turn; the same commit if it changed nothing. */
      before: string;
      commit: string;
      handoff: Handoff;
      denied: string[];
    }
  | { is: "rules"; slot: string; turn: number; trials: Trial[] }
  | { is: "gate-start"; gate: string; slot: string; rule: string; label: string }
  | {
      is: "gate-end";
      gate: string;
      slot: string;
      rule: string;
      label: string;
      commit: string;
      result: GateResult;
      after: { slot: string; turn: number };
    }
  | { is: "node-start"; node: string; child: string; label: string }
  | { is: "node-end"; node: string; child: string | null; label: string; ok: boolean; outcome: string }
  | { is: "edges"; node: string; trials: Trial[] }
  | { is: "escalation"; escalation: Escalation }
  | { is: "info" | "warning"; text: string; slot?: string }
  | { is: "end"; ending: Ending };
