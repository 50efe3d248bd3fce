export const agentStatuses = ["idle", "working", "blocked", "done", "unknown"] as const;
export type AgentStatus = (typeof agentStatuses)[number];

interface TerminalInfo {
  pane_id: string;
  terminal_id: string;
  workspace_id: string;
  tab_id: string;
  focused: boolean;
  cwd: string;
  foreground_cwd: string;
  agent?: string;
  agent_status: AgentStatus;
  title?: string;
  display_agent?: string;
  state_labels?: Record<string, string>;
  terminal_title?: string;
  terminal_title_stripped?: string;
  tokens?: Record<string, string>;
  revision: number;
}

export interface PaneInfo extends TerminalInfo {
  label?: string;
  scroll: { offset_from_bottom: number; max_offset_from_bottom: number; viewport_rows: number };
}

export interface AgentInfo extends TerminalInfo {
  name?: string;
  launch_pending?: true;
  interactive_ready?: true;
  state_change_seq: number;
  completion_seq?: number;
}

export interface TabInfo {
  tab_id: string;
  workspace_id: string;
  number: number;
  label: string;
  focused: boolean;
  pane_count: number;
  agent_status: AgentStatus;
}

export interface WorkspaceInfo {
  workspace_id: string;
  number: number;
  label: string;
  focused: boolean;
  pane_count: number;
  tab_count: number;
  active_tab_id?: string;
  agent_status: AgentStatus;
}

export interface Snapshot {
  version: string;
  protocol: number;
  focused_workspace_id?: string;
  focused_tab_id?: string;
  focused_pane_id?: string;
  workspaces: WorkspaceInfo[];
  tabs: TabInfo[];
  panes: PaneInfo[];
  layouts: object[];
  agents: AgentInfo[];
}

export interface ProcessInfo {
  pane_id: string;
  shell_pid?: number;
  foreground_process_group_id?: number;
  foreground_processes?: { pid: number; name: string; argv: string[]; cmdline: string; cwd: string }[];
}

export interface EventData {
  pane_id?: string;
  workspace_id?: string;
  agent_status?: AgentStatus;
  final_status?: AgentStatus;
  pane?: PaneInfo;
  [field: string]: unknown;
}

export interface HerdrEvent {
  event: string;
  data: EventData;
}

export interface HerdrResponse {
  id: string;
  result?: unknown;
  error?: { code: string; message: string };
}
