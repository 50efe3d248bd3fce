import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Findings } from "../../src/probe/probe.ts";
import { hasHarnesses } from "../support/harness-home.ts";
import { installStandIn, type Snapshot, startRealHerdr, startSimulator } from "../support/herdr/index.ts";
import { type Box, sandbox, until, withHerdr, withModel } from "../support/index.ts";
import { solo } from "../support/toml.ts";
import { probeScript } from "./script.ts";

const ECHO = 'cp "$PROMPT" "$HERDR_LOOP_HANDOFF"';
const userKinds = (box: Box) => join(box.home, ".config", "herdr-loop", "kinds.toml");

async function probe(box: Box, ...args: string[]) {
  const ran = await box.cli("probe", ...args, "--json", "--timeout", "40s");
  return { ...ran, found: (JSON.parse(ran.stdout) as { kinds: Findings[] }).kinds?.[0] };
}

test("--all prints a matrix that is a kinds file, and --write keeps what the user had", async () => {
  const box = sandbox().kinds("# Mine").agent("good", ECHO, "max_concurrent = 3 # tried").agent("bad", "exit 7");
  const before = box.read(userKinds(box));
  const { code, stdout, stderr } = await box.cli("probe", "--all", "--write");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^Probing good, bad, headless\. This spends up to 3 short turns/);
  expect(stdout).toMatch(/# good +- +command +structured .* whole/);
  expect(stdout).toMatch(/# bad: .*exit 7/);
  const after = box.read(userKinds(box));
  expect(after.replace(/^(measured|tier|ready_ms|first_turn_ms) = .*\n/gm, "")).toBe(before);
  expect(after).toMatch(/# tried\nmeasured = "headless, /);
  expect((await box.write({ "kinds.toml": stdout }).cli("validate", "kinds.toml")).code).toBe(0);
  expect(box.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(readdirSync(join(box.state, "probes"))).toEqual([]);
});

test("outside a repository it passes --args on, and notices a prompt that was cut", async () => {
  const box = sandbox({}, { git: false }).agent(
    "cut",
    'echo "$2" > $OUT/arg; head -50 "$PROMPT" > "$HERDR_LOOP_HANDOFF"',
  );
  const { code, found } = await probe(box, "cut", "--args", "--model 'a b'");
  expect([code, found?.paste, box.lines("arg")]).toEqual([1, "broken", ["a b"]]);
});

test("a dry run and bad input start nothing", async () => {
  const box = sandbox().agent("good", ECHO);
  expect(await box.cli("probe", "good", "--dry-run")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("This spends"),
  });
  for (const [args, said] of [
    [[], "name one kind"],
    [["clade"], 'did you mean "claude"'],
    [["claude"], "npm install -g"],
    [["good", "--timeout", "soon"], "expected a duration"],
  ] as const) {
    expect(await box.cli("probe", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  }
  expect(box.lines("turns")).toEqual([]);
});

test("it waits for its kind's permit, and clears up when interrupted", async () => {
  const box = sandbox().agent("worker", '[ "$SLOT" = impl ] && await go || await never', "max_concurrent = 1");
  const run = box.loop(solo());
  await until(() => box.lines("turns").length === 1);
  const probing = box.start(["probe", "worker"]);
  await until(() => probing.stderr().includes("waits for a worker permit"));
  box.release("go");
  await until(() => box.lines("turns").includes("probe 1"));
  probing.child.kill("SIGINT");
  expect([(await probing.done).code, (await run).code]).toEqual([130, 0]);
  expect(box.git("worktree", "list")).not.toContain("probes");
});

test("an agent that cuts a paste is tried again with a pause, and one that queues is never prompted mid-turn", async () => {
  const box = sandbox();
  const script = join(box.out, "agent.mjs");
  box.write({
    [script]: `import { exec } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
export default async ({ prompt }) => {
  if (prompt.includes("filler") && !existsSync("cut")) return writeFileSync("cut", "");
  if (prompt.includes("wait.mjs")) await new Promise((done) => exec("node wait.mjs", done));
  writeFileSync(prompt.includes("late.txt") ? "late.txt" : process.env.HERDR_LOOP_HANDOFF, prompt);
};`,
  });
  installStandIn(box.bin, "opencode", script);
  await withHerdr(box, startSimulator);
  const { stdout, stderr } = await box.cli("probe", "opencode", "--timeout", "40s");
  expect(stdout, stderr).toMatch(
    /mid_turn_injection = false\nmultiline_paste_settle_ms = 1_000[\s\S]*tier = "screen"[\s\S]*"queues"/,
  );
});

describe.skipIf(!hasHarnesses)("the real harnesses (needs HARNESS_BIN)", () => {
  test("headless, a prompt joins codex's turn", async () => {
    const box = sandbox();
    await withModel(box, probeScript);
    const { found, stderr } = await probe(box, "codex");
    expect(found, stderr).toMatchObject({ path: "persistent", paste: "whole", midTurn: "joins" });
  });

  describe.skipIf(!process.env.HERDR_BIN)("in panes (needs HERDR_BIN)", () => {
    test("claude is measured for the requests that were announced, and its pane is closed", async () => {
      const box = sandbox();
      const model = await withModel(box, probeScript);
      const herdr = await withHerdr(box, startRealHerdr);
      const { found, stderr } = await probe(box, "claude");
      expect(found, stderr).toMatchObject({ tier: "structured", paste: "whole", midTurn: "joins", dialogs: [] });
      expect(model.requests).toHaveLength(7);
      const { snapshot } = await herdr.call<{ snapshot: Snapshot }>("session.snapshot");
      expect(snapshot.panes.filter((pane) => pane.label)).toEqual([]);
    });

    test("a trust dialog is reported, and not answered even with startup_keys", async () => {
      const box = sandbox().kinds('[codex]\nstartup_keys = ["enter"]');
      const model = await withModel(box, probeScript, { trusted: [] });
      await withHerdr(box, startRealHerdr);
      const { code, found } = await probe(box, "codex", "--write");
      expect([code, found?.dialogs.join()]).toEqual([3, expect.stringMatching(/trust/i)]);
      expect(model.requests).toEqual([]);
      expect(box.read(join(box.home, ".codex", "config.toml"))).not.toContain("trust_level");
      expect(box.read(userKinds(box))).not.toContain("measured");
    });
  });
});
