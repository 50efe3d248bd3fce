import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { HerdrUnderTest, PaneInfo } from "../../support/herdr/index.ts";
import { eventually, isRunning, refusal, useDesks } from "../desk.ts";

const lifecycle = ["pane.closed", "pane.exited", "tab.closed", "workspace.closed"];

export function paneContract({ start }: HerdrUnderTest): void {
  const { desk, ownDesk } = useDesks(start);

  test("run argv with the server's environment, their own, and nothing of the test's", async () => {
    const { run, herdr, cwd, snapshot } = await desk();
    const pane = await run(["sh", "-c", "env > env.tmp; mv env.tmp env; exec cat"], {
      env: { OWN: "1" },
      label: "impl",
    });
    const env = (await eventually(() => readFileSync(join(cwd, "env"), "utf8"))).split("\n");
    expect(env).toEqual(
      expect.arrayContaining([
        "FROM_SERVER=yes",
        "OWN=1",
        "HERDR_ENV=1",
        `HERDR_SOCKET_PATH=${herdr.socket}`,
        `HERDR_WORKSPACE_ID=${pane.workspace_id}`,
        `HERDR_TAB_ID=${pane.tab_id}`,
        `HERDR_PANE_ID=${pane.pane_id}`,
      ]),
    );
    expect(env.filter((line) => line.startsWith("VITEST"))).toEqual([]);
    const { panes, tabs } = await snapshot();
    expect(panes.find(({ pane_id }) => pane_id === pane.pane_id)).toMatchObject({ label: "impl", focused: false, cwd });
    expect(tabs.find(({ tab_id }) => tab_id === pane.tab_id)).toMatchObject({ label: "work", focused: false });
  });

  test("start in HOME when their folder does not exist", async () => {
    const { run, cwd, screen } = await desk();
    const { pane_id } = await run(["sh", "-c", '[ "$PWD" = "$HOME" ] && echo home; cat'], { cwd: join(cwd, "none") });
    await eventually(async () => expect(await screen(pane_id)).toBe("home\n"));
  });

  test("count in letters after nine", async () => {
    const { run, workspace_id } = await desk();
    for (let count = 2; count < 10; count++) await run(["cat"]);
    expect(await run(["cat"])).toMatchObject({ pane_id: `${workspace_id}:pA`, tab_id: `${workspace_id}:tA` });
  });

  test("keep a screen that clears and wraps, and a title", async () => {
    const { run, screen, pane } = await desk();
    const output = `old\\n\\033[2J\\033[H\\033[1mnew\\033[0m\\n${"x".repeat(130)}\\n\\033]0;⠋ busy\\007`;
    const { pane_id } = await run(["sh", "-c", `printf '${output}'; cat`]);
    await eventually(async () => {
      expect(await screen(pane_id)).toMatch(/^new\nx{90,120}\nx{10,40}\n$/);
      expect(await pane(pane_id)).toMatchObject({ terminal_title: "⠋ busy", terminal_title_stripped: "busy" });
    });
  });

  test("vanish when their program exits", async () => {
    const { run, call, events, pane } = await desk();
    const seen = await events(...lifecycle);
    const { pane_id, tab_id } = await run(["head", "-c", "1"]);
    await call("pane.send_input", { pane_id, text: "x", keys: ["enter"] });
    await eventually(() => expect(seen()).toMatchObject([{ event: "pane_exited", data: { pane_id } }]));
    expect(await refusal(pane(pane_id))).toBe("pane_not_found");
    expect(await refusal(call("tab.focus", { tab_id }))).toBe("tab_not_found");
  });

  test.for([
    ["pane.close", "pane_closed"],
    ["tab.close", "tab_closed"],
    ["workspace.close", "workspace_closed"],
  ] as const)("die on %s, which emits only %s", async ([method, event]) => {
    const { run, call, events, processes } = await desk();
    const seen = await events(...lifecycle);
    const { pane_id, tab_id, workspace_id } = await run(["sleep", "600"]);
    const { shell_pid } = await processes(pane_id);
    await call(method, { pane_id, tab_id, workspace_id });
    await eventually(() => expect([isRunning(shell_pid), seen().length > 0]).toEqual([false, true]));
    await call("session.snapshot");
    expect(seen()).toMatchObject([{ event }]);
  });

  test("change id but not terminal in a move to another workspace", async () => {
    const [{ run, call, events, pane, agent, reaches, statuses }, other] = await Promise.all([desk(), desk()]);
    const before = await run(["claude"]);
    await reaches(before.pane_id, "idle");
    const [seen, followed] = await Promise.all([events("pane.moved"), statuses(before.pane_id)]);
    const destination = { type: "new_tab", workspace_id: other.workspace_id };
    const { move_result } = await call<{ move_result: { pane: PaneInfo } }>("pane.move", { ...before, destination });

    const pane_id = `${other.workspace_id}:p2`;
    const move = { previous_pane_id: before.pane_id, pane: { pane_id, terminal_id: before.terminal_id } };
    expect(move_result).toMatchObject({ ...move, changed: true, closed_tab_id: before.tab_id });
    await eventually(() => expect(seen()).toMatchObject([{ data: move }]));
    expect((await pane(before.pane_id)).pane_id).toBe(pane_id);
    expect(await refusal(agent(before.pane_id))).toBe("agent_not_found");
    await call("pane.send_input", { pane_id, text: "hold", keys: ["enter"] });
    await eventually(() => expect(followed()).toEqual(["working"]));
  });

  test("keep their id in a move within the workspace", async () => {
    const { run, call, first, pane } = await desk();
    const { pane_id } = await run(["cat"]);
    await call("pane.move", { pane_id, destination: { type: "tab", tab_id: first.tab_id, split: "right" } });
    expect(await pane(pane_id)).toMatchObject({ pane_id, tab_id: first.tab_id });
  });

  test("take the focus on request", async () => {
    const { run, call, first, snapshot, events } = await ownDesk();
    const { pane_id, tab_id } = await run(["cat"]);
    const seen = await events("pane.focused");
    expect(await call("tab.focus", { tab_id })).toMatchObject({ type: "tab_info", tab: { focused: true } });
    expect((await snapshot()).focused_pane_id).toBe(pane_id);
    await eventually(() => expect(seen().at(-1)?.data.pane_id).toBe(pane_id));
    expect(await call("pane.focus", first)).toMatchObject({ type: "pane_info", pane: { focused: true } });
  });

  test("carry tokens, cut to 80 characters, until cleared or expired", async () => {
    const { call, first, pane } = await desk();
    const report = (fields: object) => call("pane.report_metadata", { ...first, source: "loop", ...fields });
    await report({ tokens: { long: "x".repeat(100), gone: "1" } });
    await report({ tokens: { gone: null } });
    expect((await pane(first.pane_id)).revision).toBe(2);
    await report({ tokens: { brief: "1" }, ttl_ms: 1 });
    await eventually(async () => expect((await pane(first.pane_id)).tokens).toEqual({ long: "x".repeat(80) }));
  });

  test.for([
    ["layout.apply", { root: { type: "pane", command: [] } }, "invalid_layout"],
    ["layout.apply", { root: { type: "pane", command: ["no-such-program"] } }, "layout_apply_failed"],
    ["layout.apply", { root: { type: "pane" }, workspace_id: "wZZ" }, "workspace_not_found"],
    ["tab.create", { env: { "A=B": "1" } }, "invalid_env"],
    ["pane.send_keys", { keys: ["home"] }, "invalid_key"],
    ["pane.send_input", { pane_id: "wZZ:p1", text: "x" }, "pane_not_found"],
    ["pane.report_metadata", { source: "loop" }, "invalid_metadata_request"],
    ["pane.report_metadata", { source: "a b", title: "x" }, "invalid_metadata_source"],
    ["pane.report_metadata", { source: "loop", tokens: { "a.b": "1" } }, "invalid_metadata_token"],
    ["pane.report_metadata", { source: "loop", title: "x", ttl_ms: 0 }, "invalid_metadata_ttl"],
  ] as const)("refuse %s %j as %s", async ([method, params, code]) => {
    const { call, first, workspace_id } = await desk();
    expect(await refusal(call(method, { pane_id: first.pane_id, workspace_id, ...params }))).toBe(code);
  });
}
