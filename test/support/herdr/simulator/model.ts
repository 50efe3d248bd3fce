import type { AgentState } from "./rules.ts";
import type { Terminal } from "./terminal.ts";

export interface Workspace {
  id: string;
  label: string;
  tabs: Tab[];
  activeTab?: Tab;
  tabsMade: number;
  panesMade: number;
}

export interface Tab {
  id: string;
  number: number;
  label?: string;
  workspace: Workspace;
  panes: Pane[];
  activePane?: Pane;
}

export interface Pane {
  id: string;
  /** Ids from before a move, which `pane.*` accepts and `agent.*` does not. */
  aliases: string[];
  label?: string;
  tab: Tab;
  terminal: Terminal;
  revision: number;
  tokens: Map<string, { value: string; expiresAt: number }>;
  presentation: { title?: string; display_agent?: string; state_labels?: Record<string, string> };
  metadataSeqs: Map<string, number>;
  state: AgentState;
  /** False while an idle agent's finished turn has not been viewed: the status is then `done`. */
  seen: boolean;
  stateSeq: number;
  completionSeq?: number;
  agent?: Agent;
  name?: string;
  launch?: ManagedLaunch;
}

export interface Agent {
  kind: string;
  pid: number;
  recognisedAt: number;
  /** An agent's first idle ends its start-up, not a turn. */
  hasBeenIdle: boolean;
  looksIdleSince?: number;
  /** A state from `pane.report_agent`, which overrides the screen. */
  reported?: AgentState;
}

export interface ManagedLaunch {
  kind: string;
  phase: "pending" | "blocked" | "ready";
  settlesAt: number;
  deadline: number;
}

export function newPane(id: string, tab: Tab, terminal: Terminal, label?: string): Pane {
  const metadata = { tokens: new Map(), presentation: {}, metadataSeqs: new Map(), revision: 0 };
  return { id, aliases: [], label, tab, terminal, ...metadata, state: "unknown", seen: true, stateSeq: 0 };
}

/** Ids count in base 32 with no zero digit: the tenth pane is `pA`. */
export function idNumber(count: number): string {
  if (count === 0) return "";
  return idNumber(Math.floor((count - 1) / 32)) + "123456789ABCDEFGHJKMNPQRSTVWXYZ0".charAt((count - 1) % 32);
}
