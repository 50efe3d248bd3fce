import { reconcileLaunch, releaseAgent, setState } from "./agent-state.ts";
import type { Agent, Pane } from "./model.ts";
import { recognise } from "./recognise.ts";
import { readScreen } from "./rules.ts";
import type { Session } from "./session.ts";
import { timing } from "./timing.ts";
import { idsOf } from "./views.ts";

/** One tick of detection. It samples, so whatever a pane shows between two ticks, or during the grace, is never seen. */
export function detect(session: Session, pane: Pane): void {
  if (pane.agent) {
    if (isAlive(pane.agent.pid)) readState(session, pane, pane.agent);
    else releaseAgent(session, pane);
  } else if (pane.state !== "unknown") setState(session, pane, "unknown");
  else lookForAgent(session, pane);
}

export function lookForAgent(session: Session, pane: Pane): void {
  for (const candidate of pane.terminal.foreground.processes()) {
    const kind = recognise(candidate);
    if (!kind) continue;
    pane.agent = { kind, pid: candidate.pid, recognisedAt: Date.now(), hasBeenIdle: false };
    if (!session.traits.keepsEarlyTitle) pane.terminal.screen.detectionTitle = "";
    reconcileLaunch(pane);
    session.events.emit("pane_agent_detected", { ...idsOf(pane), agent: kind });
    if (session.traits.idleOnRecognition) setState(session, pane, "idle");
    return;
  }
}

function readState(session: Session, pane: Pane, agent: Agent): void {
  const { screen, foreground } = pane.terminal;
  const now = Date.now();
  const graceStart = Math.max(agent.recognisedAt, foreground.firstOutputAt ?? now);
  if (agent.reported || now < Math.min(graceStart + timing.grace, agent.recognisedAt + timing.silentGrace)) return;

  const shown = readScreen(agent.kind, screen.detectionTitle, screen.lines());
  agent.looksIdleSince = shown ? undefined : (agent.looksIdleSince ?? now);
  if (pane.state === "working" && agent.looksIdleSince && now < agent.looksIdleSince + timing.idleDebounce) return;
  const fallback = agent.kind === "codex" && session.traits.unmatchedCodexIsUnknown ? "unknown" : "idle";
  setState(session, pane, shown ?? fallback);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
