import type { Check, EnvRef, LoopSpec, Slot } from "../../manifest/spec.ts";
import type { AgentEvent, TurnEvent } from "../agent-event.ts";
import { toEdit } from "../draft.ts";
import type { Handoff } from "../field.ts";
import type { FileRef, GateResult } from "../gate-result.ts";
import type { Note, Trial } from "../notes.ts";
import { type Ending, newRunState, type PassedGate, type RunInput, type RunState, type Snapshot } from "../run.ts";
import { type Spend, UNKNOWN_SPEND } from "../spend.ts";

/** The values of a template's fields, as they were when its rule fired. Variables stay in the spec. */
export type Values = Record<string, string | FileRef>;

/** The version of each place that something rests on. It is out of date once a turn changes any of them. */
export type Basis = Record<string, number>;

export interface Tree {
  cwd: string;
  root: string;
  branch: string | null;
  inPlace: boolean;
  base: Snapshot;
  port: number;
}

export interface PlaceState extends Tree {
  latest: Snapshot;
  /** Rises with each turn that changes the tree. */
  version: number;
}

export interface Prompt {
  template: string;
  values: Values;
  /** What sent it, in words. */
  by: string;
  /** The slot whose turn led to it. */
  from?: string;
  /** Set on the one reminder after a missing verdict: what was wrong. */
  reminder?: string;
}

export interface Turn {
  /** Null for a turn that a person started. */
  prompt: Prompt | null;
  /** How many deliveries of this turn came before. */
  attempt: number;
  errors: number;
  overloads: number;
  /** Whether an earlier delivery reached the agent. */
  heard?: boolean;
  notBefore?: number;
  follow?: Follow | null;
}

export interface Running {
  turn: Turn;
  /** The effect that delivers it. A person's turn has none. */
  effect: string | null;
  delivery: string | null;
  startedAt: number;
  /** When `turn_timeout` runs out. It moves on by the time that the slot spends blocked, and is null once it has. */
  deadline: number | null;
}

export type Phase =
  | { is: "idle" }
  | ({ is: "working" } & Running)
  /** `deferred`: what its agent has reported since, which is of a later turn. */
  | { is: "collecting"; turn: Turn; deferred: TurnEvent[]; startedAt: number; structured: boolean; denied: string[] };

export interface SlotState {
  phase: Phase;
  since: number;
  /** Finished turns. */
  turns: number;
  /** Deliveries of the turn in hand, which keeps their ids apart even when a person takes a turn over. */
  deliveries: number;
  queue: Turn[];
  /** The head of the queue waits for a person. `droppable`: its turn finished, so a new prompt may replace it. */
  halted: { droppable: boolean } | null;
  blocked: { dialog: string; since: number } | null;
  /** `wanted`: to be started ahead of its first prompt. */
  agent: "none" | "wanted" | "starting" | "started";
  /** Who has the permit that it waits for. */
  waitsFor: string | null;
  /** The snapshot that it last took from another slot. */
  source: { place: string; version: number; tree: string } | null;
  handoff: (Handoff & { basis: Basis }) | null;
  structured: boolean;
  output: FileRef | null;
  /** The position in its agent's feed of the last event taken in. */
  cursor: number;
  spend: Spend;
}

export type Branch = "onSuccess" | "onFailure";

export interface Firing {
  /** An index into the spec's rules; -1 is its `before` action. */
  rule: number;
  path: Branch[];
  basis: Basis;
  /** Set when a budget forbids it to prompt. */
  barred: Ending | null;
  /** The gate whose branch it is in. */
  gate: { slot: string; values: Values; failure?: string } | null;
  /** The place that its gate is waiting to have to itself. */
  wants: string | null;
  /** The effect or escalation that it waits for. */
  awaits: string | null;
  /** The result of a gate that a person is asked to accept. */
  asked: Judged | null;
}

export interface Judged {
  slot: string;
  result: GateResult;
  snapshot: Snapshot;
  gate: PassedGate;
  judges: boolean;
}

/** The rules' work on one finished turn. */
export interface Round {
  slot: string;
  turn: number;
  /** The rules that held and have not fired yet. */
  matched: { rule: number; basis: Basis }[];
  firing: Firing | null;
  /** Why a `finish` from this turn would be dropped. */
  spoiled: string | null;
  gateFailed: boolean;
  finish: { reason: string; basis: Basis } | null;
  /** What the gates that passed in this round rest on. */
  basis: Basis;
}

export interface LoopState extends RunState<LoopEffect> {
  slots: Record<string, SlotState>;
  places: Record<string, PlaceState>;
  rounds: Round[];
  iterations: number;
  /** When each rule that has a timeout first fired. */
  firstFired: Record<number, number>;
  /** How far the start has come: the `before` action, the first prompts, then all the other slots. */
  stage: "new" | "before" | "first" | "all";
  gated: { slot: string; snapshot: Snapshot; version: number; passed: PassedGate[]; checked: boolean } | null;
  /** The latest failure of each gate, and for how many turns in a row it has been the same. */
  streaks: Record<string, { key: string; count: number; weakened: number }>;
  /** The commit whose tests a person accepted in place of the original ones. */
  accepted: string | null;
  /** A budget has run out: what is under way may finish, until `by` if it is spending. */
  exhausted: { ending: Ending; by: number | null } | null;
  last: { slot: string; trials: Trial[] } | null;
}

export interface Follow {
  snapshot: Snapshot;
  /** The tree that it took last time. What differs from that is its own work. */
  had: string;
  leader: string;
}

export type LoopEffect =
  | { do: "prepare"; place: string; slot: string }
  | { do: "launch"; slot: string }
  | {
      do: "deliver";
      slot: string;
      turn: number;
      delivery: string;
      attempt: number;
      prompt: Prompt | null;
      follow: Follow | null;
    }
  | { do: "interrupt"; slot: string; delivery: string | null; message: string }
  | { do: "steer"; slot: string; text: string }
  | { do: "answer"; slot: string; dialog: string; keys: string[] }
  | { do: "collect"; slot: string; turn: number }
  | { do: "hold"; kind: string; until: number }
  | {
      do: "gate";
      slot: string;
      checks: Check[];
      values: Values;
      timeoutMs: number;
      poll?: { everyMs: number; until: number };
      env?: EnvRef;
      judges: boolean;
      follow: Follow | null;
      /** The turn whose output `grep_output` reads. */
      after: { slot: string; turn: number };
      /** Whether the place's snapshot was taken in this same step, so that the gate needs none of its own. */
      fresh: boolean;
    }
  /** `unfinished`: the places in which a turn was cut short. */
  | { do: "close"; ending: Ending; slot: string; gated: Snapshot | null; unfinished: string[] };

export type LoopInput =
  | RunInput
  | { is: "prepared"; effect: string; tree: Tree }
  | { is: "permit"; slot: string }
  | { is: "permit-wait"; slot: string; why: string; until?: number }
  | { is: "agent"; slot: string; cursor: number; event: AgentEvent }
  | { is: "collected"; effect: string; snapshot: Snapshot; handoff: Handoff; output: FileRef }
  | { is: "gated"; effect: string; snapshot: Snapshot; result: GateResult; checks: Check[] }
  | { is: "steer"; slot: string; text: string; midTurn: boolean }
  | { is: "steer-missed"; effect: string }
  | { is: "approve"; accept: boolean };

export interface LoopDraft {
  spec: LoopSpec;
  state: LoopState;
  notes: Note[];
  /** The place that was snapshotted by this step's input. */
  fresh?: string;
}

export function newLoopState(spec: LoopSpec, run: string, now: number): LoopState {
  const slot = (): SlotState => ({
    phase: { is: "idle" },
    since: now,
    turns: 0,
    deliveries: 0,
    queue: [],
    halted: null,
    blocked: null,
    agent: "none",
    waitsFor: null,
    source: null,
    handoff: null,
    structured: false,
    output: null,
    cursor: 0,
    spend: UNKNOWN_SPEND,
  });
  return {
    ...newRunState<LoopEffect>(run, now),
    slots: Object.fromEntries(spec.slots.map(({ name }) => [name, slot()])),
    places: {},
    rounds: [],
    iterations: 0,
    firstFired: {},
    stage: "new",
    gated: null,
    streaks: {},
    accepted: null,
    exhausted: null,
    last: null,
  };
}

export function slotSpec(spec: LoopSpec, name: string): Slot {
  const slot = spec.slots.find((it) => it.name === name);
  if (!slot) throw new Error(`the loop has no slot "${name}"`);
  return slot;
}

export function slotState(state: LoopState, name: string): SlotState {
  const slot = toEdit(state.slots, name);
  if (!slot) throw new Error(`the run has no slot "${name}"`);
  return slot;
}

export function placeOf({ spec, state }: Pick<LoopDraft, "spec" | "state">, slot: string): PlaceState | undefined {
  return toEdit(state.places, slotSpec(spec, slot).place);
}

export function statusOf(slot: SlotState): "idle" | "working" | "blocked" {
  if (slot.blocked) return "blocked";
  return slot.phase.is === "working" ? "working" : "idle";
}

export function isCurrent(state: LoopState, basis: Basis): boolean {
  return Object.entries(basis).every(([place, version]) => state.places[place]?.version === version);
}
