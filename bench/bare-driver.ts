/** The floor for the panes: the direct path with no process to start, and no manifest, journal, worktree or snapshot. */
import { readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../src/hosts/herdr/client.ts";
import type { Box } from "../test/support/box.ts";
import { PROJECT } from "../test/support/tools.ts";

/** Ten turns, claude's and pi's in alternation. `gate` runs after each of pi's. */
export async function driveBare(box: Box, socket: string, gate: () => Promise<unknown>): Promise<void> {
  const feed = join(box.out, "feed");
  writeFileSync(feed, "");
  let onGrowth = () => {};
  const watcher = watch(feed, () => onGrowth());
  const reported = (event: RegExp, times: number) =>
    new Promise<void>((resolve) => {
      onGrowth = () => (readFileSync(feed, "utf8").match(event)?.length ?? 0) >= times && resolve();
      onGrowth();
    });
  const open = async (...command: string[]) => {
    const root = { type: "pane", cwd: box.repo, command, env: { HERDR_LOOP_FEED: feed } };
    const { layout } = await call<{ layout: { root: { pane_id: string } } }>(socket, "layout.apply", {
      workspace_id: "w1",
      focus: false,
      root,
    });
    return layout.root.pane_id;
  };

  const hooks = { Stop: [{ hooks: [{ type: "command", command: `echo agent_settled >> ${feed}` }] }] };
  const claude = await open("claude", "--settings", JSON.stringify({ hooks }), "--", "Turn 0");
  // By then claude has asked its model, so pi does not slow its start.
  await sleep(600);
  const pi = await open("pi", "-e", join(PROJECT, "dist", "pi-extension.mjs"));
  await reported(/session_start/g, 1);
  for (let turn = 0; turn < 10; turn++) {
    const input = { pane_id: turn % 2 ? pi : claude, text: `Turn ${turn}`, keys: ["enter"] };
    if (turn > 0) await call(socket, "pane.send_input", input);
    await reported(/agent_settled/g, turn + 1);
    if (turn % 2 === 1) await gate();
  }
  watcher.close();
}
