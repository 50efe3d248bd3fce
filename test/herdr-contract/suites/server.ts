import { existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { exchange } from "../../support/herdr/client.ts";
import type { HerdrUnderTest } from "../../support/herdr/index.ts";
import { eventually, isRunning, refusal, useDesks } from "../desk.ts";

const ping = (id: string, padding = "") => `${JSON.stringify({ id, method: "ping", params: { padding } })}\n`;

export function serverContract({ start }: HerdrUnderTest): void {
  const { desk, ownDesk, startServer } = useDesks(start);

  test("starts with no workspace, on a private socket", async () => {
    const herdr = await startServer();
    expect(await herdr.call("ping")).toMatchObject({ type: "pong", version: "0.8.2", protocol: 20 });
    expect(await herdr.call("workspace.list")).toEqual({ type: "workspace_list", workspaces: [] });
    expect(await refusal(herdr.call("tab.create"))).toBe("workspace_not_found");
    expect(statSync(herdr.socket).mode & 0o777).toBe(0o600);
  });

  test("answers one request on a connection", async () => {
    const { herdr } = await desk();
    expect(await exchange(herdr.socket, ping("first") + ping("second"))).toMatchObject([{ id: "first" }]);
  });

  test.for([
    "not json",
    '{"id":"a","method":"no.such","params":{}}',
    '{"id":"a","method":"ping"}',
    '{"id":1,"method":"ping","params":{}}',
    '{"id":"a","method":"pane.get","params":{}}',
    '{"id":"a","method":"events.subscribe","params":{"subscriptions":[{"type":"pane.agent_status_changed"}]}}',
  ])("refuses %s under an empty id", async (line) => {
    const { herdr } = await desk();
    expect(await exchange(herdr.socket, `${line}\n`)).toMatchObject([{ id: "", error: { code: "invalid_request" } }]);
  });

  test("takes a large request, and closes in silence on one over 1 MiB", async () => {
    const { herdr } = await desk();
    expect(await exchange(herdr.socket, ping("a", "x".repeat(300_000)))).toMatchObject([{ id: "a" }]);
    expect(await exchange(herdr.socket, ping("a", "x".repeat(1024 * 1024)))).toEqual([]);
  });

  test("shows no notification by default", async () => {
    const { call } = await desk();
    expect(await call("notification.show", { title: "hello" })).toMatchObject({ shown: false, reason: "disabled" });
    expect(await refusal(call("notification.show", { title: " " }))).toBe("invalid_params");
  });

  test("brings panes back from a restart as labelled shells with new terminals", async () => {
    const { herdr, run, pane, processes, snapshot, cwd } = await ownDesk();
    const before = await run(["claude"], { label: "impl" });
    await herdr.call("pane.report_metadata", { pane_id: before.pane_id, source: "loop", tokens: { turn: "1" } });
    const { shell_pid } = await processes(before.pane_id);
    await herdr.restart();

    const after = await pane(before.pane_id);
    expect(after).toMatchObject({ label: "impl", tab_id: before.tab_id, cwd, agent_status: "unknown" });
    expect(after.terminal_id).not.toBe(before.terminal_id);
    expect(after.tokens).toBeUndefined();
    expect(await snapshot()).toMatchObject({ agents: [], tabs: [{ label: "1" }, { label: "work" }] });
    await eventually(async () => {
      expect(isRunning(shell_pid)).toBe(false);
      expect((await processes(after.pane_id)).foreground_processes).toMatchObject([{ name: "sh" }]);
    });
    expect((await run(["cat"])).pane_id).toBe("w1:p3");
  });

  test("forgets an agent's name in a restart", async () => {
    const { herdr, startAgent, snapshot } = await ownDesk();
    await startAgent("gemini");
    await herdr.restart();
    expect((await snapshot()).agents).toEqual([]);
  });

  test.for(["server.stop", "stop()"])("leaves no process or socket after %s", async (way) => {
    const { herdr, run, processes, screen } = await ownDesk();
    const { pane_id } = await run(["sh", "-c", "trap '' HUP TERM; echo deaf; exec sleep 600"]);
    await eventually(async () => expect(await screen(pane_id)).toContain("deaf"));
    const { shell_pid } = await processes(pane_id);
    await (way === "stop()" ? herdr.stop() : herdr.call(way));
    await eventually(() => expect([isRunning(shell_pid), existsSync(herdr.socket)]).toEqual([false, false]));
  });
}
