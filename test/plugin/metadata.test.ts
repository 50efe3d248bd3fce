import { expect, test } from "vitest";
import { onEachHerdr, type Snapshot } from "../support/herdr/index.ts";
import { sandbox, until, withHerdr } from "../support/index.ts";
import { finish, gate, prompt, solo } from "../support/toml.ts";

onEachHerdr("a slot's pane", ({ start }) => {
  test("shows its loop, turn and last gate, during the run and after it", async () => {
    const box = sandbox().agent("worker", '[ "$TURN" = 1 ] || { await go; touch fixed; }');
    const herdr = await withHerdr(box, start);
    const pane = async () =>
      (await herdr.call<{ snapshot: Snapshot }>("session.snapshot")).snapshot.panes.find((it) => it.tokens);
    const run = box.loop(solo(gate("test -e fixed", finish(), prompt("impl")), 'name = "fix"\nmax_iterations = 4'));
    await until(async () => (await pane())?.title === "fix · impl · turn 2 · gate failed", "the title", 20_000);
    box.release("go");
    expect((await run).code).toBe(0);
    await until(async () => (await pane())?.tokens?.gate === "gate passed", "the last gate", 20_000);
    expect(await pane()).toMatchObject({
      display_agent: "worker · turn 2 · gate passed",
      tokens: { loop: "fix", slot: "impl", turn: "turn 2" },
    });
  });
});
