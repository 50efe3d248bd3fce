import type { Pane } from "./model.ts";
import type { AgentState } from "./rules.ts";
import type { Session } from "./session.ts";
import { idsOf, statusData, statusOf } from "./views.ts";

export function setState(session: Session, pane: Pane, state: AgentState, { exiting = false } = {}): void {
  if (pane.state === state) return;
  const startingUp = (pane.launch && pane.launch.phase !== "ready") || (!pane.agent?.hasBeenIdle && !exiting);
  const completes = state === "idle" && !startingUp;
  pane.state = state;
  pane.stateSeq = ++session.stateSeq;
  pane.seen = !completes || session.active?.activeTab === pane.tab;
  pane.completionSeq = completes && !exiting ? pane.stateSeq : undefined;
  if (pane.agent && state === "idle") pane.agent.hasBeenIdle = true;
  if (exiting) return;
  reconcileLaunch(pane);
  session.events.emit("pane_agent_status_changed", statusData(pane));
}

/** Publishes an agent's exit as herdr does: as though its turn had ended. `unknown` follows a tick later. */
export function releaseAgent(session: Session, pane: Pane): void {
  const before = statusOf(pane);
  const agent = pane.agent?.kind;
  const named = pane.name !== undefined;
  setState(session, pane, "idle", { exiting: true });
  pane.agent = pane.name = pane.launch = undefined;
  if (named) session.announceUpdate(pane);
  session.events.emit("pane_agent_detected", { ...idsOf(pane), agent, released: true, final_status: statusOf(pane) });
  if (statusOf(pane) !== before) session.events.emit("pane_agent_status_changed", { ...statusData(pane), agent });
}

/** Moves a launch on, and tells whether it changed. No timer calls this: only a change of state, or `agent.get`. */
export function reconcileLaunch(pane: Pane): boolean {
  const { launch, agent, state } = pane;
  if (!launch || launch.phase === "ready") return false;
  const before = launch.phase;
  const now = Date.now();
  if (agent?.kind === launch.kind && state === "blocked") launch.phase = "blocked";
  else if ((agent && agent.kind !== launch.kind) || (before === "pending" && now >= launch.deadline)) {
    pane.name = pane.launch = undefined;
  } else if (agent && state === "idle" && (before === "blocked" || now >= launch.settlesAt)) launch.phase = "ready";
  return pane.launch?.phase !== before;
}
