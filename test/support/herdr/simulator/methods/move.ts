import { basename } from "node:path";
import * as z from "zod";
import { flag, maybeText, method, text } from "../method.ts";
import { idNumber, type Pane, type Tab } from "../model.ts";
import type { Session } from "../session.ts";
import { layoutInfo, paneInfo, tabInfo, workspaceInfo } from "../views.ts";

const destinations = z.discriminatedUnion("type", [
  z.object({ type: z.literal("tab"), tab_id: text, split: z.enum(["right", "down"]) }),
  z.object({ type: z.literal("new_tab"), workspace_id: maybeText, label: maybeText }),
  z.object({ type: z.literal("new_workspace"), label: maybeText, tab_label: maybeText }),
]);

export const moveMethods = {
  "pane.move": method({ pane_id: text, destination: destinations, focus: flag }, (params, { session }) => {
    const { type } = params.destination;
    const pane = session.pane(params.pane_id);
    const from = pane.tab;
    const to = resolveDestination(session, pane, params.destination);
    const previous = { previous_pane_id: pane.id, previous_workspace_id: from.workspace.id, previous_tab_id: from.id };
    const changed = to !== from;
    if (changed) relocate(session, pane, to);
    if (changed && params.focus) session.focus(to, pane);

    const move = {
      ...previous,
      pane: paneInfo(session, pane),
      created_workspace: type === "new_workspace" ? workspaceInfo(session, to.workspace) : undefined,
      created_tab: type === "tab" ? undefined : tabInfo(session, to),
      closed_workspace_id: from.workspace.tabs.length > 0 ? undefined : from.workspace.id,
      closed_tab_id: from.panes.length > 0 ? undefined : from.id,
    };
    const { events } = session;
    if (move.closed_tab_id) events.emit("tab_closed", { tab_id: from.id, workspace_id: from.workspace.id });
    if (move.closed_workspace_id) events.emit("workspace_closed", { workspace_id: from.workspace.id });
    if (move.created_workspace) events.emit("workspace_created", { workspace: move.created_workspace });
    if (move.created_tab) events.emit("tab_created", { tab: move.created_tab });
    if (changed) events.emit("pane_moved", move);

    const outcome = { changed, reason: changed ? undefined : "same_tab", focused_pane_id: to.activePane?.id };
    const layouts = { source_layout: move.closed_tab_id ? undefined : layoutInfo(from), target_layout: layoutInfo(to) };
    return { type: "pane_move", move_result: { ...move, ...outcome, ...layouts } };
  }),
};

function resolveDestination(session: Session, pane: Pane, to: z.output<typeof destinations>): Tab {
  switch (to.type) {
    case "tab":
      return session.tab(to.tab_id);
    case "new_tab":
      return session.draftTab(session.workspace(to.workspace_id ?? pane.tab.workspace.id), to.label);
    case "new_workspace":
      return session.draftTab(session.addWorkspace(to.label ?? basename(pane.terminal.launch.cwd)), to.tab_label);
  }
}

function relocate(session: Session, pane: Pane, to: Tab): void {
  const from = pane.tab;
  session.attach(pane, to);
  session.detach(pane, from);
  if (to.workspace === from.workspace) return;
  pane.aliases.push(pane.id);
  pane.id = `${to.workspace.id}:p${idNumber(++to.workspace.panesMade)}`;
}
