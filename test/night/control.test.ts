import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Box, isRunning, onEachHost, sandbox, until } from "../support/index.ts";
import { eq, finish, gate, prompt, rule, sh, solo } from "../support/toml.ts";

const reaches = (box: Box, state: string, run?: string) =>
  until(async () => (await box.status(run))?.state === state, `the state ${state}`);
const turnsStarted = (box: Box, count: number) => until(() => box.lines("turns").length >= count);

onEachHost("control", (use, host) => {
  test("a detached run outlives the command, pauses after its turn, and resumes", async () => {
    const box = (await use(sandbox())).agent("worker", "await go; echo $TURN > n");
    const { code, json } = await box.loop(solo(gate("grep -q 2 n", finish(), prompt("impl"))), "--detach");
    expect([code, json.state]).toEqual([0, "running"]);
    await turnsStarted(box, 1);
    await box.cli("pause");
    box.release("go");
    await reaches(box, "waiting");
    expect(await box.status()).toMatchObject({ reason: "loop:paused", slots: { impl: { turns: 1 } }, iterations: 0 });
    await box.cli("resume");
    await reaches(box, "succeeded");
  });

  test("stop ends the agent, and resume runs that turn again", async () => {
    const box = (await use(sandbox())).agent("worker", "echo $$ >> $OUT/pids; await go").write({ "loop.toml": solo() });
    const started = box.start(["run"]);
    const [pid = ""] = await until(() => box.lines("pids").length > 0 && box.lines("pids"));
    expect((await box.cli("stop")).code).toBe(0);
    expect([(await started.done).code, (await box.status()).state]).toEqual([130, "interrupted"]);
    await until(() => !isRunning(pid));
    box.release("go");
    expect([(await box.cli("resume")).code, box.lines("turns")]).toEqual([0, ["impl 1", "impl 1"]]);
  });

  test("a turn that ends while the daemon is dead is not run again, and budgets carry on", async () => {
    const box = (await use(sandbox()))
      .agent("worker", "[ $TURN != 2 ] || await go; echo $TURN >> n; echo $$ >> $OUT/ended")
      .write({ "loop.toml": solo(prompt("impl"), "max_iterations = 2") });
    const started = box.start(["run"]);
    await turnsStarted(box, 2);
    started.child.kill("SIGKILL");
    await started.done;
    expect((await box.status()).state).toBe("interrupted");
    box.release("go");
    await until(() => box.lines("ended").length === 2 && !isRunning(box.lines("ended")[1] ?? ""));
    const results = await Promise.all([box.cli("resume"), box.cli("resume")]);
    expect(results.map(({ code }) => code)).toContain(1);
    expect(box.lines("turns")).toEqual(["impl 1", "impl 2", "impl 3"]);
    expect((await box.cli("resume", "--json")).json).toMatchObject({ reason: "loop:budget-exhausted", iterations: 2 });
  });

  test(
    host === "herdr"
      ? "an agent that is mid-turn is adopted"
      : "an orphan that is mid-turn is ended, and its turn run again",
    async () => {
      const box = (await use(sandbox()))
        .agent("worker", "echo $$ >> $OUT/pids; await go")
        .write({ "loop.toml": solo() });
      const started = box.start(["run"]);
      const [pid = ""] = await until(() => box.lines("pids").length > 0 && box.lines("pids"));
      started.child.kill("SIGKILL");
      await started.done;
      await box.cli("resume", "--detach");
      if (host === "headless") await until(() => !isRunning(pid));
      box.release("go");
      await reaches(box, "succeeded");
      expect(box.lines("turns")).toHaveLength(host === "herdr" ? 1 : 2);
    },
  );
});

describe("people", () => {
  test("approve and --reject take their branches, on a run with or without a process", async () => {
    const box = sandbox().agent("worker", "echo $TURN > n");
    const { code, json } = await box.loop(
      solo(
        `{ approve = "Ship turn {{iteration}}?", on_success = ${finish("shipped")}, on_failure = ${prompt("impl")} }`,
      ),
    );
    expect([code, json.escalations]).toMatchObject([3, [{ reason: "Ship turn 1?", rule: "rule 1", open: true }]]);
    expect([(await box.cli("resume")).code, box.lines("turns").length]).toEqual([3, 1]);
    await box.cli("approve", "--reject", "--detach");
    await until(async () => (await box.status()).escalations.length === 2);
    expect((await box.cli("approve")).stdout).toContain("approved: Ship turn 2?");
    await reaches(box, "succeeded");
    expect((await box.cli("approve")).stderr).toContain("is not waiting for an approval");
  });

  test("an escalation reaches status and notify with what to type next, and steer answers it", async () => {
    const box = sandbox().agent("worker", "[ $TURN = 1 ] && verdict stuck || verdict done");
    const toml = solo(
      '{ escalate = "It says {{impl.handoff.verdict}}" }',
      `notify = ${sh("cat > $OUT/told; echo $HERDR_LOOP_NEXT > $OUT/next")}`,
    ).replace(eq("slot", "impl"), eq("impl.handoff.verdict", "stuck"));
    const { code, json } = await box.loop(`${toml}${rule(eq("impl.handoff.verdict", "done"), finish())}`);
    const next = `herdr-loop steer impl "what to do" --run ${json.run}`;
    expect([code, box.lines("next")]).toEqual([3, [next]]);
    expect(box.lines("told")[0]).toMatch(/^It says stuck \(impl idle for \S+, from rule 1\)$/);
    expect((await box.cli("status")).stdout).toContain(next);
    expect((await box.cli("steer", "imp", "x")).stderr).toContain('no slot "imp"; it has impl');
    await box.cli("steer", "impl", "Try {{this}}");
    expect((await box.cli("resume")).code).toBe(0);
    expect(box.prompt("impl", 2)).toContain("Try {{this}}");
  });

  test("a harness that fails twice waits for a person", async () => {
    const box = sandbox().agent("worker", "echo Boom >&2; exit 1");
    const { code, json } = await box.loop(solo());
    expect([code, json.iterations, box.lines("turns").length]).toEqual([3, 0, 2]);
    expect(json.escalations).toMatchObject([{ slot: "impl", reason: "impl failed twice: exit 1: Boom" }]);
  });

  test("a control command asks which run is meant when several are live, and takes a prefix", async () => {
    const box = sandbox().agent("worker", "await go");
    const [first, second] = [
      (await box.loop(solo(), "--detach")).json.run,
      (await box.loop(solo(), "--detach")).json.run,
    ];
    expect(await box.cli("stop")).toMatchObject({ code: 2, stderr: expect.stringContaining("several runs are live") });
    await box.cli("stop", first.slice(0, 6));
    expect([(await box.status(first)).state, (await box.status(second)).state]).toEqual(["interrupted", "running"]);
  });

  test("explain gives each turn's rules with their values, and what each gate saw", async () => {
    const box = sandbox().agent("worker", "echo $TURN > n; verdict v$TURN");
    await box.loop(
      `${solo(gate("echo saw $(cat n); grep -q 2 n", finish(), prompt("impl")))}${rule(eq("impl.handoff.verdict", "never"), finish(), 'name = "odd"')}`,
    );
    expect((await box.cli("explain")).stdout).toMatch(
      /impl ends turn 1 .*\n.*snapshot.*\n.*rule 1 held \(slot is "impl"\)\n.*rule "odd" did not hold \(impl.handoff.verdict is "v1"\)\n.*failed[\s\S]*saw 1[\s\S]*impl ends turn 2/,
    );
    expect(JSON.parse((await box.cli("explain", "--json")).stdout).turns).toMatchObject([
      { gates: [{ result: { status: "failed" } }] },
      { gates: [{ result: { status: "passed" } }] },
    ]);
    expect(JSON.parse((await box.cli("history", "-n", "1", "--json")).stdout)).toMatchObject([
      { state: "succeeded", type: "loop" },
    ]);
    expect(JSON.parse((await box.cli("logs", "--json")).stdout).events.at(-1)).toMatchObject({ is: "end" });
  });
});

describe("permits", () => {
  test("hold across runs, first come first served, and are freed when their holder dies", async () => {
    const box = sandbox().agent(
      "worker",
      "echo $HERDR_LOOP_RUN >> $OUT/order; [ $(wc -l < $OUT/order) != 1 ] || sleep 60",
      "",
    );
    const runs = [(await box.loop(solo(), "--detach")).json];
    await turnsStarted(box, 1);
    for (const _ of [1, 2, 3]) {
      const { json } = await box.loop(solo(), "--detach");
      await reaches(box, "waiting", json.run);
      runs.push(json);
    }
    expect((await box.status()).detail).toContain(
      `a worker permit (max_concurrent = 1), behind impl of run ${runs[0]?.run}`,
    );
    process.kill(runs[0]?.pid ?? Number.NaN, "SIGKILL");
    await reaches(box, "succeeded");
    expect(box.lines("order")).toEqual(runs.map(({ run }) => run));
  });

  test("20 runs at once on one journal and one repository all finish", async () => {
    const box = sandbox().agent("worker", "echo $HERDR_LOOP_RUN $TURN > n", "max_concurrent = 3");
    box.write({
      "loop.toml": solo(
        gate("grep -q ' 2' n", finish(), prompt("impl")),
        "max_iterations = 3",
        'worktree = { branch = "fix" }',
      ),
    });
    const results = await Promise.all(Array.from({ length: 20 }, () => box.cli("run", "--json", "--teardown")));
    expect(results.filter(({ code }) => code !== 0).map(({ stderr }) => stderr)).toEqual([]);
    for (const { json } of results) expect(box.git("show", `${json.branch}:n`)).toBe(`${json.run} 2`);
  });
});

test("the state folder, the journal and the control socket are private, even under a long path and an open umask", async () => {
  const box = sandbox().agent("worker", "await go");
  const state = join(box.state, "long".repeat(30));
  box.env.HERDR_LOOP_STATE_DIR = state;
  const umask = process.umask(0);
  const { json } = await box.loop(solo(), "--detach").finally(() => process.umask(umask));
  await turnsStarted(box, 1);
  const open = [".", ...readdirSync(state), `runs/${json.run}`].filter(
    (name) => statSync(join(state, name)).mode & 0o077,
  );
  expect([open, (await box.cli("stop")).code]).toEqual([[], 0]);
});
