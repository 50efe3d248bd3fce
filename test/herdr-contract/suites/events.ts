import { expect, test } from "vitest";
import { type HerdrUnderTest, subscribe } from "../../support/herdr/index.ts";
import { eventually, refusal, useDesks } from "../desk.ts";

export function eventContract({ start }: HerdrUnderTest): void {
  const { desk } = useDesks(start);

  test("replay global events, even of panes that are gone", async () => {
    const { run, call, events, first } = await desk();
    const { pane_id } = await run(["cat"]);
    await call("pane.close", { pane_id });
    const seen = await events("pane.created");
    await eventually(() => expect(seen().map(({ data }) => data.pane?.pane_id)).toEqual([first.pane_id, pane_id]));
    expect(seen()[0]).toMatchObject({ event: "pane_created", data: { type: "pane_created" } });
  });

  test("replay no status, but open with one that their filter matches", async () => {
    const { run, call, reaches, statuses } = await desk();
    const { pane_id } = await run(["codex"]);
    await reaches(pane_id, "idle");
    const [all, idle] = await Promise.all([statuses(pane_id), statuses(pane_id, { agent_status: "idle" })]);
    await eventually(() => expect(idle()).toEqual(["idle"]));
    await call("pane.send_input", { pane_id, text: "hold", keys: ["enter"] });
    await eventually(() => expect(all()).toEqual(["working"]));
  });

  test("send a status event, dotted and untyped, for a change of title", async () => {
    const { herdr, call, first, workspace_id } = await desk();
    const { pane_id } = first;
    const { events } = await subscribe(herdr, [{ type: "pane.agent_status_changed", pane_id }]);
    await call("pane.report_metadata", { pane_id, source: "loop", title: "turn 2" });
    const data = { pane_id, workspace_id, agent_status: "unknown", title: "turn 2" };
    await eventually(() => expect(events).toEqual([{ event: "pane.agent_status_changed", data }]));
  });

  test("fail as a whole for one unknown pane", async () => {
    const { herdr } = await desk();
    const entries = [{ type: "pane.created" }, { type: "pane.agent_status_changed", pane_id: "wZZ:p1" }];
    expect(await refusal(subscribe(herdr, entries))).toBe("pane_not_found");
  });

  test("outlive a pane of theirs", async () => {
    const { herdr, call, run, first } = await desk();
    const { pane_id } = await run(["cat"]);
    const entries = [pane_id, first.pane_id].map((id) => ({ type: "pane.agent_status_changed", pane_id: id }));
    const { events } = await subscribe(herdr, entries);
    await call("pane.close", { pane_id });
    await call("pane.report_metadata", { pane_id: first.pane_id, source: "loop", title: "still here" });
    await eventually(() => expect(events).toMatchObject([{ data: { title: "still here" } }]));
  });
}
