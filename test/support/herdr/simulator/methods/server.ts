import { HerdrError } from "../../client.ts";
import type { Snapshot } from "../../wire.ts";
import { maybeText, method, ok, text } from "../method.ts";
import { agentInfo, layoutInfo, paneInfo, tabInfo, workspaceInfo } from "../views.ts";

export const serverMethods = {
  ping: method({}, (_, { session: { traits } }) => ({
    type: "pong",
    version: traits.version,
    protocol: traits.protocol,
    capabilities: { live_handoff: true, detached_server_daemon: false },
  })),

  "server.stop": method({}, (_, { stopServer }) => {
    setImmediate(stopServer);
    return ok;
  }),

  "session.snapshot": method({}, (_, { session }) => {
    const snapshot: Snapshot = {
      version: session.traits.version,
      protocol: session.traits.protocol,
      focused_workspace_id: session.active?.id,
      focused_tab_id: session.active?.activeTab?.id,
      focused_pane_id: session.focusedPane?.id,
      workspaces: session.workspaces.map((workspace) => workspaceInfo(session, workspace)),
      tabs: session.tabs.map((tab) => tabInfo(session, tab)),
      panes: session.panes.map((pane) => paneInfo(session, pane)),
      layouts: session.tabs.map(layoutInfo),
      agents: session.agentPanes.map((pane) => agentInfo(session, pane)),
    };
    return { type: "session_snapshot", snapshot };
  }),

  "notification.show": method({ title: text, body: maybeText, sound: maybeText }, (notification, { controls }) => {
    if (!notification.title.trim()) throw new HerdrError("invalid_params", "notification title is empty");
    controls.notifications.push(notification);
    return { type: "notification_show", shown: false, reason: "disabled" };
  }),
};
