import type { Spend } from "./spend.ts";

export interface Failure {
  /**
   * `limit`: a usage limit, which passes. `overload`: worth retrying after a pause. `login`: only a person can fix it.
   * `interrupted`: our own doing. `doubt`: the prompt may or may not have arrived. `error`: anything else.
   */
  cause: "limit" | "overload" | "login" | "interrupted" | "doubt" | "error";
  message: string;
  resetsAt?: number;
  /** Whether the agent had taken the prompt. */
  heard?: boolean;
}

/** What a host tells the core about a slot's agent. `delivery` is null for a turn that a person started. */
export type AgentEvent =
  /** It has taken its first prompt, so its start-up is over. */
  | { is: "began" }
  /** `carries`: the person sent a prompt of ours that had been left unsent in the pane. */
  | { is: "person-started"; carries: boolean }
  | { is: "ended"; delivery: string | null; structured: boolean; denied: string[] }
  | { is: "failed"; delivery: string | null; failure: Failure }
  | { is: "blocked"; dialog: string }
  | { is: "unblocked" }
  | { is: "spent"; spend: Partial<Spend> };

export type TurnEvent = Exclude<AgentEvent, { is: "began" | "spent" }>;
