import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { type AgentInfo, type HerdrUnderTest, standInKinds } from "../../support/herdr/index.ts";
import { eventually, refusal, useDesks } from "../desk.ts";

// For a case that must act inside one of herdr's own short waits, which a stalled machine can miss.
const racesHerdr = { retry: 3 };

export function agentContract({ start }: HerdrUnderTest): void {
  const { desk, ownDesk } = useDesks(start);

  test.for(standInKinds)("%s works, blocks, takes an answer and finishes", async (kind) => {
    const { startAgent, call, statuses, reaches, release, screen, turns, name: target } = await desk();
    const { pane_id, agent, state_change_seq } = await startAgent(kind, ["--model", "it's"]);
    expect(agent).toBe(kind);
    const seen = await statuses(pane_id);
    await call("agent.prompt", { target, text: "hold\non", wait: { until: ["working"] } });
    release();
    const finished = await call<{ agent: AgentInfo }>("agent.wait", { target });
    expect(finished.agent.state_change_seq).toBeGreaterThan(state_change_seq);
    await eventually(() => expect(seen()).toEqual(["working", "done"]));

    await call("agent.prompt", { target, text: "ask, then hold", wait: { until: ["blocked"] } });
    expect((await screen(pane_id)).split("\n")).toContain("Delete the build folder?");
    expect(await refusal(call("agent.prompt", { target, text: "hello" }))).toBe("agent_blocked");
    await call("agent.send_keys", { target, keys: [kind === "codex" ? "esc" : "y"] });
    await reaches(pane_id, "working");
    release();
    await eventually(() => expect(seen().slice(-3)).toEqual(["blocked", "working", "done"]));
    expect(turns()).toMatchObject([
      { prompt: "hold\non", turn: 1, argv: ["--model", "it's"] },
      { turn: 2 },
      { key: kind === "codex" ? "esc" : "y" },
    ]);
  });

  test("a first turn that ends during the grace is never seen", racesHerdr, async () => {
    const { run, statuses } = await desk();
    const script = "printf 'Working...'; sleep 0.4; printf '\\033[2J'; cat";
    const { pane_id } = await run(["sh", "-c", script], { env: { HERDR_AGENT: "pi" } });
    const seen = await statuses(pane_id);
    await eventually(() => expect(seen()).toContain("idle"));
    expect(seen()).toEqual(["idle"]);
  });

  test("a first turn that outlasts the grace ends as idle, not done", async () => {
    const { run, reaches, release, agent } = await desk();
    const { pane_id } = await run(["claude", "--", "hold"]);
    await reaches(pane_id, "working");
    release();
    await reaches(pane_id, "idle");
    expect((await agent(pane_id)).interactive_ready).toBeUndefined();
  });

  test("an agent killed mid-turn is done, then unknown", async () => {
    const { startAgent, call, statuses, events, processes, agent, name: target } = await desk();
    const { pane_id } = await startAgent("claude");
    const [seen, detections] = await Promise.all([statuses(pane_id), events("pane.agent_detected")]);
    await call("agent.prompt", { target, text: "hold", wait: { until: ["working"] } });
    process.kill((await processes(pane_id)).foreground_process_group_id, "SIGKILL");
    await eventually(() => expect(seen()).toEqual(["working", "done", "unknown"]));
    await eventually(() =>
      expect(detections().map(({ data }) => [data.agent, data.final_status])).toEqual([
        ["claude", undefined],
        ["claude", "done"],
      ]),
    );
    expect(await refusal(agent(target))).toBe("agent_not_found");
  });

  test("an argv agent killed mid-turn is done, and then its pane is gone", async () => {
    const { run, reaches, statuses, processes, pane } = await desk();
    const { pane_id } = await run(["gemini", "--", "hold"]);
    await reaches(pane_id, "working");
    const seen = await statuses(pane_id);
    process.kill((await processes(pane_id)).shell_pid, "SIGKILL");
    await eventually(async () => expect([seen(), await refusal(pane(pane_id))]).toEqual([["done"], "pane_not_found"]));
  });

  test("a launch that is idle before it settles is promoted only by agent.get", racesHerdr, async () => {
    const { shell, call, pane, agent, snapshot, name } = await ownDesk();
    const { pane_id } = await shell();
    await call("agent.start", { name, kind: "pi", pane_id });
    await vi.waitUntil(async () => (await pane(pane_id)).agent, { interval: 10, timeout: 60_000 });
    await call("pane.report_agent", { pane_id, source: "test", agent: "pi", state: "idle" });
    await sleep(3000);
    expect((await snapshot()).agents).toMatchObject([{ name, agent_status: "idle", launch_pending: true }]);
    expect(await refusal(call("agent.prompt", { target: name, text: "hello" }))).toBe("agent_not_ready");
    expect((await agent(name)).interactive_ready).toBe(true);
  });

  test("a prompt is not sanitised: an end-of-paste marker splits it", async () => {
    const { startAgent, call, turns, name: target } = await desk();
    await startAgent("opencode");
    await call("agent.prompt", { target, text: "one\rmore\x1b[201~\rtwo" });
    await eventually(() => expect(turns().map(({ prompt }) => prompt)).toEqual(["one\nmore", "two"]));
  });

  test("Enter comes later than the text, so overlapping prompts merge", racesHerdr, async () => {
    const { startAgent, call, turns, name: target } = await ownDesk();
    await startAgent("opencode");
    await Promise.all([call("agent.prompt", { target, text: "ab" }), call("agent.prompt", { target, text: "ab" })]);
    await eventually(() => expect(turns()).not.toEqual([]));
    expect(turns()).toMatchObject([{ prompt: "abab" }]);
  });

  test("a long paste arrives whole", async () => {
    const { startAgent, call, turns } = await desk();
    const { pane_id } = await startAgent("codex");
    const text = "é and ❯\n".repeat(10_000);
    await call("pane.send_input", { pane_id, text, keys: ["enter"] });
    await eventually(() => expect(turns()[0]?.prompt === text).toBe(true));
  });

  test("a prompt with no effect stalls, and a wait times out", async () => {
    const { startAgent, call, name: target } = await desk();
    await startAgent("gemini");
    expect(await refusal(call("agent.wait", { target, until: ["working"], timeout_ms: 50 }))).toBe("timeout");
    expect(await refusal(call("agent.prompt", { target, text: "" }))).toBe("empty_agent_prompt");
    expect(await refusal(call("agent.prompt", { target, text: " ", wait: {} }))).toBe("agent_prompt_stalled");
  });

  test("focus turns done into idle, and a turn in view ends as idle", async () => {
    const { startAgent, call, statuses, release, name: target } = await ownDesk();
    const seen = await statuses((await startAgent("claude")).pane_id);
    const prompt = () => call("agent.prompt", { target, text: "hold", wait: { until: ["working"] } }).then(release);
    await prompt();
    await eventually(() => expect(seen()).toEqual(["working", "done"]));
    await call("agent.focus", { target });
    await eventually(() => expect(seen()).toEqual(["working", "done", "idle"]));
    await prompt();
    await eventually(() => expect(seen().slice(3)).toEqual(["working", "idle"]));
  });

  test("agent.start checks its arguments and its pane", async () => {
    const { shell, run, call, name } = await desk();
    const [{ pane_id }, busy] = await Promise.all([shell(), run(["cat"])]);
    const refuses = (params: object) => refusal(call("agent.start", { name, kind: "pi", pane_id, ...params }));
    expect(await refuses({ name: "Bad Name" })).toBe("invalid_agent_name");
    expect(await refuses({ kind: "nobody" })).toBe("unsupported_agent_kind");
    expect(await refuses({ args: ["two\nlines"] })).toBe("invalid_agent_argument");
    expect(await refuses({ timeout_ms: 3000 })).toBe("invalid_agent_timeout");
    expect(await refuses({ pane_id: "wZZ:p1" })).toBe("agent_pane_not_found");
    expect(await refuses({ pane_id: busy.pane_id })).toBe("agent_pane_busy");
    expect(await refuses({})).toBe("accepted");
    expect(await refuses({})).toBe("agent_name_taken");
    expect(await refuses({ name: "another" })).toBe("agent_pane_busy");
  });
}
