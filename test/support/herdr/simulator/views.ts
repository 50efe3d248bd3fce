import type { AgentInfo, AgentStatus, EventData, PaneInfo, TabInfo, WorkspaceInfo } from "../wire.ts";
import type { Pane, Tab, Workspace } from "./model.ts";
import { ROWS } from "./screen.ts";
import type { Session } from "./session.ts";

const byAttention: AgentStatus[] = ["blocked", "done", "working", "idle"];

export function statusOf(pane: Pane): AgentStatus {
  return pane.state === "idle" && !pane.seen ? "done" : pane.state;
}

export function idsOf(pane: Pane) {
  return { pane_id: pane.id, workspace_id: pane.tab.workspace.id };
}

export function statusData(pane: Pane): EventData {
  return { ...idsOf(pane), agent: pane.agent?.kind, agent_status: statusOf(pane), ...pane.presentation };
}

export function strippedTitle(pane: Pane): string | undefined {
  return pane.terminal.screen.title.replace(/^[\u2800-\u28ff·✢✳✶✻✽◐-◓](\s+|$)/, "") || undefined;
}

export function paneInfo(session: Session, pane: Pane): PaneInfo {
  const scroll = { offset_from_bottom: 0, max_offset_from_bottom: 0, viewport_rows: ROWS };
  return { ...terminalInfo(session, pane), label: pane.label, scroll };
}

export function agentInfo(session: Session, pane: Pane): AgentInfo {
  const ready = pane.launch?.phase === "ready";
  return {
    ...terminalInfo(session, pane),
    name: pane.name,
    launch_pending: (pane.launch && !ready) || undefined,
    interactive_ready: ready || undefined,
    state_change_seq: pane.stateSeq,
    completion_seq: session.traits.hasCompletionSeq ? pane.completionSeq : undefined,
  };
}

export function tabInfo(session: Session, tab: Tab): TabInfo {
  return {
    tab_id: tab.id,
    workspace_id: tab.workspace.id,
    number: tab.number,
    label: tab.label ?? String(tab.workspace.tabs.indexOf(tab) + 1),
    focused: session.active?.activeTab === tab,
    pane_count: tab.panes.length,
    agent_status: mostUrgent(tab.panes),
  };
}

export function workspaceInfo(session: Session, workspace: Workspace): WorkspaceInfo {
  const panes = workspace.tabs.flatMap((tab) => tab.panes);
  return {
    workspace_id: workspace.id,
    number: session.workspaces.indexOf(workspace) + 1,
    label: workspace.label,
    focused: session.active === workspace,
    pane_count: panes.length,
    tab_count: workspace.tabs.length,
    active_tab_id: workspace.activeTab?.id,
    agent_status: mostUrgent(panes),
  };
}

/** Geometry is not simulated: every pane fills its tab. */
export function layoutInfo(tab: Tab) {
  const area = { x: 26, y: 1, width: 94, height: ROWS };
  return {
    workspace_id: tab.workspace.id,
    tab_id: tab.id,
    zoomed: false,
    area,
    focused_pane_id: tab.activePane?.id,
    panes: tab.panes.map((pane) => ({ pane_id: pane.id, focused: pane === tab.activePane, rect: area })),
    splits: [],
  };
}

function terminalInfo(session: Session, pane: Pane) {
  const { id, launch, screen } = pane.terminal;
  const tokens = [...pane.tokens].map(([key, { value }]) => [key, value] as const);
  return {
    ...idsOf(pane),
    terminal_id: id,
    tab_id: pane.tab.id,
    focused: session.focusedPane === pane,
    cwd: launch.cwd,
    foreground_cwd: launch.cwd,
    agent: pane.agent?.kind,
    agent_status: statusOf(pane),
    ...pane.presentation,
    terminal_title: screen.title || undefined,
    terminal_title_stripped: strippedTitle(pane),
    tokens: tokens.length > 0 ? Object.fromEntries(tokens) : undefined,
    revision: pane.revision,
  };
}

function mostUrgent(panes: Pane[]): AgentStatus {
  return byAttention.find((status) => panes.some((pane) => statusOf(pane) === status)) ?? "unknown";
}
