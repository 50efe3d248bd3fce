import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findBrowser } from "../../src/gates/browser.ts";
import { startSimulator } from "../support/herdr/index.ts";
import { type Box, isRunning, sandbox, withHerdr } from "../support/index.ts";

const exists = (path: string) => [{ type: "file_exists", path }];
const task = (fields: object) => ({
  kind: "worker",
  prompt: "Make done.txt",
  success_criteria: exists("done.txt"),
  ...fields,
});
const run = (box: Box, content: object, ...args: string[]) =>
  box
    .write({ [`${box.root}/task.json`]: JSON.stringify(content, null, "\t") })
    .cli("run", `${box.root}/task.json`, "--json", ...args);

describe("a task", () => {
  test.for([true, false])(
    "works in place and retries with the task, the evidence and its last output (git: %s)",
    async (git) => {
      const box = sandbox({ "a.txt": "" }, { git }).agent(
        "worker",
        'echo "I tried $TURN"; [ $TURN = 1 ] || echo > done.txt',
      );
      const criteria = [
        ...exists("done.txt"),
        { type: "build_succeeds", command: "echo Compiler says no; test -e done.txt" },
        { type: "grep_output", pattern: "^I tried \\d$" },
      ];
      const { code, json } = await run(box, task({ success_criteria: criteria }));
      expect([code, json]).toMatchObject([
        0,
        { type: "task", reason: "passed", checked: true, branch: null, files: ["done.txt"] },
      ]);
      expect(box.prompt("agent", 2)).toMatch(/Make done.txt[\s\S]*file_exists[\s\S]*Compiler says no[\s\S]*I tried 1/);
      expect(readdirSync(box.repo).sort()).toEqual([...(git ? [".git"] : []), "a.txt", "done.txt"]);
      expect((await box.status()).run).toBe(json.run);
    },
  );

  test.for([0, 4])("makes max_retries + 1 attempts (%i)", async (max_retries) => {
    const box = sandbox().agent("worker", "true");
    const { code } = await run(box, task({ max_retries }));
    expect([code, box.lines("turns").length]).toEqual([1, max_retries + 1]);
  });

  test("that only greps its output passes, and says that it was not checked", async () => {
    const { json } = await run(
      sandbox().agent("worker", "echo Oops >&2"),
      task({ success_criteria: [{ type: "grep_output", pattern: "Oops", source: "stderr" }] }),
    );
    expect(json).toMatchObject({ ok: true, checked: false });
  });

  test("starts no agent if a pre_check fails, and fails if a post_check does", async () => {
    const box = sandbox().agent("worker", "echo > done.txt");
    expect([(await run(box, task({ pre_checks: exists("no") }))).json.reason, box.lines("turns")]).toEqual([
      "pre-checks-failed",
      [],
    ]);
    const { code, json } = await run(box, task({ pre_checks: exists("README.md"), post_checks: exists("no") }));
    expect([code, json.reason, json.checked, box.lines("turns").length]).toEqual([1, "post-checks-failed", false, 1]);
  });

  test("at its timeout gets TERM, time to clean up, and then KILL", async () => {
    const box = sandbox().agent(
      "worker",
      "trap 'sleep 0.2; echo term >> $OUT/got' TERM; echo $$ > $OUT/pid; while :; do sleep 0.1; done",
    );
    const { code, json } = await run(box, task({ timeout_minutes: 0.05 }));
    expect([code, json.reason, box.lines("got"), isRunning(box.lines("pid")[0] ?? "")]).toEqual([
      1,
      "loop:timeout",
      ["term"],
      false,
    ]);
  });

  test("notify tells the command when it fails for good", async () => {
    const box = sandbox().agent("worker", "true");
    const { code } = await run(
      box,
      task({
        name: "fix",
        max_retries: 1,
        escalation: "notify",
        notify: ["sh", "-c", 'echo "$0" >> $OUT/told', "{{message}}"],
      }),
    );
    expect([code, box.lines("told")]).toEqual([1, [expect.stringContaining("the task fix failed")]]);
  });

  test.for([true, false])(
    "revert undoes the agent's changes and none of the user's, and can itself be undone (git: %s)",
    async (git) => {
      const box = sandbox({ "a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n" }, { git }).agent(
        "worker",
        "echo agent >> a.txt; rm -f b.txt; mkdir -p d; echo agent > d/new.txt",
      );
      box.write({ "a.txt": "before\n", "draft.txt": "before\n" });
      const meanwhile = [{ type: "build_succeeds", command: "echo during > c.txt; false" }];
      const { code, json } = await run(
        box,
        task({ max_retries: 1, escalation: "revert", success_criteria: meanwhile }),
      );
      expect([
        code,
        ...["a.txt", "b.txt", "c.txt", "draft.txt"].map((file) => box.read(file)),
        box.has("d/new.txt"),
      ]).toEqual([1, "before\n", "b\n", "during\n", "before\n", false]);
      await box.cli("clean", "--all");
      execSync(/To have it back: (.*)/.exec(json.remarks.join("\n"))?.[1] ?? "false", { env: box.env });
      expect([box.read("a.txt"), box.read("d/new.txt")]).toEqual(["before\nagent\nagent\n", "agent\n"]);
    },
  );

  test("with worktree: true leaves the folder alone", async () => {
    const box = sandbox().agent("worker", "echo x > done.txt");
    const { json } = await run(box, task({ worktree: true }));
    expect([box.has("done.txt"), box.git("show", `${json.branch}:done.txt`)]).toEqual([false, "x"]);
  });

  test("is headless even inside herdr, unless --host herdr is given", async () => {
    const box = sandbox().agent("worker", "echo > done.txt");
    await withHerdr(box, startSimulator);
    expect([(await run(box, task({}))).json.host, (await run(box, task({}), "--host", "herdr")).json.host]).toEqual([
      "headless",
      "herdr",
    ]);
  });

  test("outside git is held to the original tests too", async () => {
    const box = sandbox({ "check.sh": "#!/bin/sh\nexit 1\n" }, { git: false }).agent(
      "worker",
      "sed -i s/1/0/ check.sh",
    );
    const { json } = await run(
      box,
      task({ max_retries: 0, success_criteria: [{ type: "build_succeeds", command: "./check.sh" }] }),
    );
    expect(json.ok).toBe(false);
    expect((await box.cli("logs")).stdout).toContain("check.sh");
  });

  const shot = (fields: object) =>
    task({
      success_criteria: [
        { type: "screenshot", url: "http://127.0.0.1:{{port}}/", serve: ["node", "server.cjs"], ...fields },
      ],
    });

  test("with a screenshot and no browser says how to get one, before any agent starts", async () => {
    const box = sandbox().agent("worker", "true");
    box.env.HERDR_LOOP_BROWSER = "no-such-browser";
    const { code, stderr } = await run(box, shot({ text: "Hi" }));
    expect([code, stderr, box.lines("turns")]).toEqual([2, expect.stringContaining("needs a browser"), []]);
  });

  test.skipIf(!findBrowser(process.env))(
    "with a screenshot that has only a description asks for approval",
    async () => {
      const box = sandbox({
        "server.cjs": 'require("http").createServer((q, s) => s.end("Hi")).listen(process.env.PORT)',
      }).agent("worker", "true");
      const { code, json } = await run(box, shot({ description: "Looks friendly" }));
      expect([code, json.escalations[0]?.reason]).toEqual([3, expect.stringMatching(/\.png/)]);
      expect((await box.cli("approve", "--json")).json).toMatchObject({ ok: true, checked: false });
    },
  );
});

describe("a pipeline", () => {
  const step = (name: string, depends_on: string[] = []) =>
    task({ name, depends_on, max_retries: 0, prompt: `MAKE ${name}`, success_criteria: exists(name) });
  const maker = `name=$(sed -n 's/^MAKE //p' "$PROMPT"); case $name in bad) ;; slow) sleep 60;; *) ls | xargs > $name;; esac`;
  const states = ({ nodes = {} }: { nodes?: Record<string, { state: string }> }) =>
    Object.values(nodes).map((it) => it.state);

  test.for([true, false])(
    "runs tasks after their dependencies, on their work, and skips those after a failure (git: %s)",
    async (git) => {
      const box = sandbox({}, { git }).agent("worker", maker);
      const { code, json } = await run(box, {
        tasks: [step("one"), step("two", ["one"]), step("bad"), step("after", ["bad", "two"])],
      });
      expect([code, json.type, states(json)]).toEqual([1, "pipeline", ["succeeded", "succeeded", "failed", "skipped"]]);
      expect(git ? box.git("show", `${json.branch}:two`) : box.read("two")).toContain("one");
      expect(box.has("two")).toBe(!git);
    },
  );

  test("with fail_fast stops the rest", async () => {
    const { json } = await run(sandbox().agent("worker", maker), {
      fail_fast: true,
      max_concurrent: 2,
      tasks: [step("slow"), step("bad"), step("later")],
    });
    expect([json.ok, states(json)]).toEqual([false, ["failed", "failed", "skipped"]]);
  });
});
