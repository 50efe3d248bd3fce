import { describe, expect, test, vi } from "vitest";
import { exchange } from "../support/herdr/client.ts";
import { startSimulator, subscribe } from "../support/herdr/index.ts";
import { eventually, refusal, useDesks } from "./desk.ts";

vi.setConfig({ maxConcurrency: 8 });

const { ownDesk, startServer } = useDesks(startSimulator);
const tabsCreated = [{ type: "tab.created" }];

describe.concurrent("the simulator's versions", () => {
  test.for([
    [{ version: "0.8.0" }, 19, ""],
    [{ version: "0.9.5" }, 22, "a"],
    [{ version: "0.8.2", protocol: 7 }, 7, ""],
  ] as const)("%j has protocol %i, and refuses a bad request under the id %j", async ([options, protocol, id]) => {
    const herdr = await startServer(options);
    expect(await herdr.call("ping")).toMatchObject({ version: options.version, protocol });
    expect(await exchange(herdr.socket, '{"id":"a","method":"no.such","params":{}}\n')).toMatchObject([{ id }]);
  });

  test("0.8.0 types a prompt into a dialog", async () => {
    const { run, call, reaches, turns } = await ownDesk({ version: "0.8.0" });
    const { pane_id } = await run(["claude", "--", "ask"]);
    await reaches(pane_id, "blocked");
    expect(await refusal(call("agent.prompt", { target: pane_id, text: "hello" }))).toBe("accepted");
    await eventually(() => expect(turns().at(-1)).toEqual({ key: "enter" }));
  });

  test("0.9.5 replays nothing", async () => {
    const { run, events } = await ownDesk({ version: "0.9.5" });
    const seen = await events("pane.created");
    const { pane_id } = await run(["cat"]);
    await eventually(() => expect(seen()).toMatchObject([{ data: { pane: { pane_id } } }]));
  });

  test("0.9.5 answers a prompt after its Enter, and marks the turn's completion", async () => {
    const { startAgent, call, turns, agent, name: target } = await ownDesk({ version: "0.9.5" });
    expect((await startAgent("gemini")).completion_seq).toBeUndefined();
    await call("agent.prompt", { target, text: "one" });
    await call("agent.prompt", { target, text: "two" });
    await eventually(async () => expect(await agent(target)).toHaveProperty("completion_seq"));
    await eventually(() => expect(turns()).toMatchObject([{ prompt: "one" }, { prompt: "two" }]));
  });

  test("0.9.5 reads a codex that matches no rule as unknown", async () => {
    const { run, call, reaches } = await ownDesk({ version: "0.9.5" });
    const script = "printf '\\033]0;⠋ x\\007'; head -c 1; printf '\\033]0;\\007'; cat";
    const { pane_id } = await run(["sh", "-c", script], { env: { HERDR_AGENT: "codex" } });
    await reaches(pane_id, "working");
    await call("pane.send_keys", { pane_id, keys: ["x"] });
    await reaches(pane_id, "unknown");
    expect(await call("agent.get", { target: pane_id })).toMatchObject({ agent: { agent: "codex" } });
  });
});

describe.concurrent("the simulator's controls", () => {
  test("dropStreams closes subscriptions and nothing else", async () => {
    const herdr = await startServer();
    const stream = await subscribe(herdr, tabsCreated);
    herdr.dropStreams();
    expect(await stream.closed).toBeUndefined();
    expect(await herdr.call("ping")).toMatchObject({ type: "pong" });
  });

  test("overflow loses events in silence on 0.8", async () => {
    const { herdr, run } = await ownDesk();
    herdr.overflow();
    const { events } = await subscribe(herdr, tabsCreated);
    const { tab_id } = await run(["cat"]);
    await eventually(() => expect(events).toMatchObject([{ data: { tab: { tab_id } } }]));
  });

  test("overflow ends a subscription with events_lost on 0.9.5", async () => {
    const herdr = await startServer({ version: "0.9.5" });
    const stream = await subscribe(herdr, tabsCreated);
    herdr.overflow();
    expect(await stream.closed).toMatchObject({ code: "events_lost" });
  });

  test("muted events never arrive", async () => {
    const { herdr, run } = await ownDesk();
    herdr.muteEvents(true);
    const { events } = await subscribe(herdr, tabsCreated);
    await run(["cat"]);
    herdr.muteEvents(false);
    const { tab_id } = await run(["cat"]);
    await eventually(() => expect(events).toMatchObject([{ data: { tab: { tab_id } } }]));
  });

  test("requests and notifications are recorded across a restart", async () => {
    const herdr = await startServer();
    const params = { title: "impl", body: "is blocked" };
    await herdr.call("notification.show", params);
    await herdr.restart();
    await herdr.call("ping");
    expect(herdr.notifications).toEqual([params]);
    expect(herdr.requests).toEqual([
      { method: "notification.show", params },
      { method: "ping", params: {} },
    ]);
  });
});
