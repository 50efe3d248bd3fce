import * as z from "zod";
import type { ProcessInfo } from "../../wire.ts";
import { encodeKeys } from "../keys.ts";
import { maybeCount, maybeText, method, ok, text, texts } from "../method.ts";
import { idsOf, paneInfo } from "../views.ts";
import { closePanes } from "./tabs.ts";

const target = { pane_id: text };
const readSource = z.enum(["visible", "recent", "recent_unwrapped", "detection"]);

export const paneMethods = {
  "pane.get": method(target, ({ pane_id }, { session }) => ({
    type: "pane_info",
    pane: paneInfo(session, session.pane(pane_id)),
  })),

  "pane.focus": method(target, ({ pane_id }, { session }) => {
    const pane = session.pane(pane_id);
    session.focus(pane.tab, pane);
    return { type: "pane_info", pane: paneInfo(session, pane) };
  }),

  "pane.close": method(target, ({ pane_id }, { session }) => {
    const pane = session.pane(pane_id);
    session.events.emit("pane_closed", idsOf(pane));
    return closePanes(session, pane.tab.workspace.id, [pane]);
  }),

  "pane.read": method({ ...target, source: readSource, lines: maybeCount }, (params, { session }) => {
    const { source } = params;
    const pane = session.pane(params.pane_id);
    const recent = source.startsWith("recent");
    const all = pane.terminal.screen.lines(recent ? "all" : "visible");
    const lines = all.slice(Math.max(0, all.length - (params.lines ?? 80)));
    const content = { text: lines.map((line) => `${line}\n`).join(""), truncated: lines.length < all.length };
    const read = { ...idsOf(pane), tab_id: pane.tab.id, source, format: "text", revision: 0, ...content };
    return { type: "pane_read", read };
  }),

  "pane.send_input": method({ ...target, text: text.default(""), keys: texts.default([]) }, (params, { session }) => {
    const { terminal } = session.pane(params.pane_id);
    terminal.write(terminal.asPaste(params.text) + encodeKeys(params.keys));
    return ok;
  }),

  "pane.send_text": method({ ...target, text }, (params, { session }) => {
    session.pane(params.pane_id).terminal.write(params.text);
    return ok;
  }),

  "pane.send_keys": method({ ...target, keys: texts }, ({ pane_id, keys }, { session }) => {
    session.pane(pane_id).terminal.write(encodeKeys(keys));
    return ok;
  }),

  "pane.process_info": method({ pane_id: maybeText }, ({ pane_id }, { session }) => {
    const { id, terminal } = session.pane(pane_id ?? session.focusedPane?.id ?? "");
    const { cwd } = terminal.launch;
    const process_info: ProcessInfo = {
      pane_id: id,
      shell_pid: terminal.root.pid,
      foreground_process_group_id: terminal.foreground.pid,
      foreground_processes: terminal.foreground
        .processes()
        .map(({ pid, name, argv }) => ({ pid, name, argv, cmdline: argv.join(" "), cwd })),
    };
    return { type: "pane_process_info", process_info };
  }),
};
