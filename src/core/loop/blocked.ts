/** An agent that shows a dialog. Only an exact match with a `blocked_rule` is ever answered. */
import { closeEscalations, escalate, start } from "../run.ts";
import { type LoopDraft, slotState } from "./state.ts";

export function onBlocked(draft: LoopDraft, name: string, dialog: string): void {
  const { spec, state, notes } = draft;
  const slot = slotState(state, name);
  if (slot.blocked?.dialog === dialog) return;
  const rule = spec.onBlocked === "auto" ? spec.blockedRules.find((it) => asks(dialog, it.pattern)) : undefined;
  if (rule) {
    notes.push({ is: "info", slot: name, text: `answering "${rule.pattern.trim()}" with ${rule.keys.join(" ")}` });
    start(state, { do: "answer", slot: name, dialog, keys: rule.keys });
    return;
  }
  closeEscalations(state, (it) => it.type === "blocked" && it.slot === name);
  slot.blocked = { dialog, since: slot.blocked?.since ?? state.now };
  if (spec.onBlocked === "pause") state.paused = true;
  const unmatched = spec.onBlocked === "auto" ? " that no blocked_rule matches" : "";
  const reason = `${name} is blocked on a question${unmatched}${state.paused ? ", and the run is paused" : ""}`;
  const sender = slot.phase.is === "working" ? slot.phase.turn.prompt?.by : undefined;
  escalate(draft, { type: "blocked", slot: name, status: "blocked", reason, dialog, rule: sender });
}

export function onUnblocked({ state, notes }: LoopDraft, name: string): void {
  const slot = slotState(state, name);
  if (!slot.blocked) return;
  if (slot.phase.is === "working" && slot.phase.deadline !== null) {
    slot.phase.deadline += state.now - Math.max(slot.blocked.since, slot.phase.startedAt);
  }
  slot.blocked = null;
  closeEscalations(state, (it) => it.type === "blocked" && it.slot === name);
  notes.push({ is: "info", slot: name, text: `${name} is no longer blocked` });
}

/**
 * Whether the pattern is exactly some whole lines of the dialog. They must include its last question: a dialog also
 * quotes the command or file that it asks about, which an agent wrote.
 */
export function asks(dialog: string, pattern: string): boolean {
  const [shown, wanted] = [linesOf(dialog), linesOf(pattern)];
  const question = shown.findLastIndex((line) => line.endsWith("?"));
  return shown.some(
    (_, first) =>
      wanted.every((line, offset) => shown[first + offset] === line) &&
      (question === -1 || (first <= question && question < first + wanted.length)),
  );
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) =>
      line
        .replace(/^[\s│┃]+/, "")
        .replace(/[│┃]\s*$/, "")
        .trim(),
    )
    .filter(Boolean);
}
