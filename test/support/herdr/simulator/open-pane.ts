import { existsSync, realpathSync } from "node:fs";
import { releaseAgent } from "./agent-state.ts";
import { idNumber, newPane, type Pane, type Tab } from "./model.ts";
import type { Session } from "./session.ts";
import { SHELL, Terminal } from "./terminal.ts";
import { idsOf, strippedTitle } from "./views.ts";

export interface PaneRequest {
  command?: string[];
  cwd?: string;
  env?: Record<string, string>;
  label?: string;
}

/** Starts a pane's process and puts the pane in the tab. If the process cannot start, throws and changes nothing. */
export function openPane(session: Session, tab: Tab, request: PaneRequest, restoredId?: string): Pane {
  const id = restoredId ?? `${tab.workspace.id}:p${idNumber(tab.workspace.panesMade + 1)}`;
  const terminal = new Terminal({
    argv: request.command ?? [SHELL],
    cwd: resolveCwd(session, request.cwd),
    env: {
      ...session.env,
      TERM: "xterm-256color",
      ...request.env,
      HERDR_ENV: "1",
      HERDR_WORKSPACE_ID: tab.workspace.id,
      HERDR_TAB_ID: tab.id,
      HERDR_PANE_ID: id,
    },
  });
  if (!restoredId) tab.workspace.panesMade++;
  const pane = newPane(id, tab, terminal, request.label);
  session.terminals.add(terminal);
  session.attach(pane, tab);

  let title: string | undefined;
  terminal.onOutput = () => {
    if (strippedTitle(pane) === title || !session.panes.includes(pane)) return;
    title = strippedTitle(pane);
    pane.revision++;
    session.announceUpdate(pane);
  };
  terminal.root.exited.then(() => {
    if (session.stopped || !session.panes.includes(pane)) return undefined;
    if (pane.agent) releaseAgent(session, pane);
    session.events.emit("pane_exited", idsOf(pane));
    return session.close([pane]);
  });
  return pane;
}

/** herdr takes a folder that does not exist for HOME, without an error. */
export function resolveCwd(session: Session, wanted = session.focusedPane?.terminal.launch.cwd): string {
  return realpathSync([wanted, session.env.HOME].find((path) => path && existsSync(path)) ?? "/");
}

/** Rebuilds a stopped session's tree as a cold start does: same ids, labels and folders, each pane a new shell. */
export function restorePanes(session: Session, saved: Session): void {
  session.workspacesMade = saved.workspacesMade;
  for (const old of saved.workspaces) {
    const workspace = { ...old, tabs: [] as Tab[] };
    session.workspaces.push(workspace);
    if (old === saved.active) session.active = workspace;
    for (const oldTab of old.tabs) {
      const tab: Tab = { ...oldTab, workspace, panes: [], activePane: undefined };
      if (oldTab === old.activeTab) workspace.activeTab = tab;
      for (const { id, label, terminal } of oldTab.panes)
        openPane(session, tab, { label, cwd: terminal.launch.cwd }, id);
    }
  }
}
