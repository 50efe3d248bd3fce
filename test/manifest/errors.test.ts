/** Bad input, as the user sees it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadManifest } from "../../src/manifest/load.ts";
import { sandbox } from "../support/index.ts";
import { edge, eq, finish, node, prompt, rule, slot, solo } from "../support/toml.ts";

const IMPL = slot("impl", "claude", 'prompt = "Go"');
const when = (predicate: string) => `${IMPL}${rule(predicate, finish())}`;
const then = (action: string) => `${IMPL}${rule(eq("slot", "impl"), action)}`;

async function errorsOf(text: string, file = "loop.toml", files = {}): Promise<string> {
  const box = sandbox(files, { git: false });
  const failure = await loadManifest(file, { cwd: box.repo, env: { XDG_CONFIG_HOME: box.home }, text }).then(
    () => "no error",
    String,
  );
  return failure
    .replaceAll(`${box.repo}/`, "")
    .replace("Error: ", "")
    .split("\n")
    .filter((line) => !/^ +\d* +\|/.test(line))
    .join("\n");
}

test("every error comes at once, with its place, its line and the nearest name; nothing starts", async () => {
  const box = sandbox().write({
    "loop.toml": `[loop]
max_iteration = 3
timeout = "2 hours"

[[slot]]
name = "impl"
knd = "claude"
prompt = "Do {{task}}"

[[rule]]
when = { op = "eq", field = "imp.handoff.verdict", value = "clean" }
then = { prompt = { slot = "impl", text = "{{stdout}}" }, timeot = "1m" }
`,
  });
  const { code, stderr } = await box.cli("run");
  expect(stderr).toBe(`loop.toml:2:1: unknown key "max_iteration"; did you mean "max_iterations"?
  2 | max_iteration = 3
    | ^
loop.toml:3:11: timeout must be a duration such as "90s", "30m" or "1h30m"
  3 | timeout = "2 hours"
    |           ^
loop.toml:7:1: unknown key "knd"; did you mean "kind"?
  7 | knd = "claude"
    | ^
loop.toml:8:16: unknown variable "task"; declare it in the file's vars, or pass --var task=… (to write the braces themselves: \\{{task}})
  8 | prompt = "Do {{task}}"
    |                ^
loop.toml:11:29: unknown slot "imp"; did you mean "impl"?
  11 | when = { op = "eq", field = "imp.handoff.verdict", value = "clean" }
     |                             ^
loop.toml:12:46: stdout has a value only in the templates of a gate's branches
  12 | then = { prompt = { slot = "impl", text = "{{stdout}}" }, timeot = "1m" }
     |                                              ^
loop.toml:12:59: unknown key "timeot"; did you mean "timeout"?
  12 | then = { prompt = { slot = "impl", text = "{{stdout}}" }, timeot = "1m" }
     |                                                           ^
`);
  expect([code, box.has(box.state), box.git("branch")]).toEqual([2, false, "* main"]);
});

describe("a loop", () => {
  test.for([
    ["", "loop.toml:1:1: slot is missing"],
    ["[loop\n", "loop.toml:1:6: not valid TOML"],
    [
      '[loop]\nname =\u00a0"a"\n',
      "loop.toml:2:7: not valid TOML: Unexpected character; this line has a special space (U+00A0)",
    ],
    ['[slot]\nname = "a"', "slot must be written as [[slot]] tables"],
    [`${IMPL}${IMPL}`, 'the name "impl" is used twice'],
    [slot("impl", "Claude"), 'unknown kind "Claude"; did you mean "claude"?'],
    [slot("constructor", "pi"), "name is a reserved word"],
    ["[__proto__]\nx = 1", 'unknown key "__proto__"'],
    [`${slot("a", "pi", 'cwd = "."')}${slot("b", "pi", 'cwd = "./x/.."')}`, "b and a share this folder"],
    [`${IMPL}${slot("b", "pi", 'cwd = "."\nfollows = "impl"')}`, "its folder would be overwritten"],
    [slot("a", "pi", 'worktree = { branch = "a b" }'), "branch is not a valid branch name"],
    [`[loop]\ncopy = ["../.env"]\n${IMPL}`, "an entry of copy must be a path inside the launch folder"],
    [`[loop]\non_blocked = "auto"\n${IMPL}`, "needs a [[blocked_rule]]"],
    [`[[blocked_rule]]\npattern = "Allow *"\nsend = "enter"\n${IMPL}`, "with no wildcard"],
    [`[loop]\nstrict = "yes"\n${IMPL}`, "strict must be true or false, not a string"],
    [when('{ op = "equals", field = "slot", value = "impl" }'), 'unknown op "equals"'],
    [when(eq("slot", "imp")), 'unknown slot "imp"; did you mean "impl"?'],
    [when(eq("status", "finished")), 'unknown status "finished"'],
    [when(eq("impl.handof.verdict", "x")), 'did you mean "impl.handoff.verdict"?'],
    [when(eq("impl.verdict", "x")), 'did you mean "impl.handoff'],
    [when(eq("slot.impl.state", "idle")), 'did you mean "status"?'],
    [then('{ run = "npm test" }'), "run must be a list of words"],
    [then('{ finish = "a", fail = "b" }'), "has both finish and fail"],
    [then("{ }"), "an action needs one of"],
    [then(`{ finish = "a", on_success = ${finish()} }`), "on_success does not go with finish"],
    [
      then('{ check = [{ type = "build_succeeds", command = "make {{impl.handoff.x}}" }] }'),
      "cannot go in a shell line",
    ],
    [then(prompt("impl")), "on a cycle through impl that nothing bounds"],
    [`a = ${"[".repeat(5000)}${"]".repeat(5000)}`, "nested more than 64 deep"],
  ])("%j is refused: %s", async ([text = "", message = ""]) => {
    expect(await errorsOf(text)).toContain(message);
  });

  test("a rule on every slot but the one that it prompts is no cycle", async () => {
    expect(
      await errorsOf(
        `${IMPL}${slot("review", "pi")}${rule(`{ op = "not", filter = ${eq("slot", "review")} }`, prompt("review"))}`,
      ),
    ).toBe("no error");
  });

  test("an error in kinds.toml is placed in that file", async () => {
    expect(await errorsOf(IMPL, "loop.toml", { "kinds.toml": "[claude]\nmax_concurent = 2" })).toBe(
      'kinds.toml:2:1: unknown key "max_concurent"; did you mean "max_concurrent"?',
    );
  });
});

describe("a graph", () => {
  const files = { "fix.toml": then(finish("converged")), "bad.toml": slot("a", "clod") };
  const [a, b] = [node("a", 'loop = "fix.toml"'), node("b", 'loop = "fix.toml"')];
  const entry = '[graph]\nentry = "a"\n';
  test.for([
    [`${entry}${a}${b}`, "b is unreachable"],
    [`${a}${b}${edge("a", "b")}`, "entry is missing"],
    [`${entry}${a}${b}${edge("a", "b")}${edge("b", "a")}`, "that nothing bounds"],
    [
      `${entry}${a}${b}${edge("a", "b", eq("outcome", "convergd"))}`,
      'a can never give the outcome "convergd"; did you mean "converged"?',
    ],
    [`${entry}${a}${b}${edge("a", "b", eq("outcom", "converged"))}`, 'did you mean "outcome"?'],
    [`${entry}${a}${edge("a", "bb")}`, 'unknown node "bb"'],
    [node("a", 'loop = "bad.toml"'), 'bad.toml:3:8: unknown kind "clod"'],
    [node("a", 'loop = "none.toml"'), "graph.toml:3:8: none.toml: no such file"],
    [node("a", ""), "exactly one of loop, slot and task"],
    [node("a", 'loop = "fix.toml"\nbest_of = 2'), "a gate picks the winner"],
    [`${slot("s", "pi", 'prompt = "{{item}}"')}${node("a", 'slot = "s"')}`, 'unknown variable "item"'],
  ])("%j is refused: %s", async ([text = "", message = ""]) => {
    expect(await errorsOf(text, "graph.toml", files)).toContain(message);
  });
});

describe("a task", () => {
  const criterion = (text: string) => `prompt: Go\nsuccess_criteria:\n  - ${text}\n`;
  const step = (name: string, needs: string) =>
    `  - { name: ${name}, depends_on: [${needs}], prompt: Go, success_criteria: [{ type: file_exists, path: x }] }\n`;
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `k${level}: &a${level} [${Array(9).fill(level ? `*a${level - 1}` : "x")}]`,
  ).join("\n");
  test.for([
    [
      criterion("{ type: test_passes, command: x, min_pass_rate: 95 }"),
      "task.yaml:3:53: min_pass_rate must be a fraction from 0 to 1, such as 0.95",
    ],
    [
      criterion("{ type: test_pass, command: x }"),
      'task.yaml:3:13: unknown criterion type "test_pass"; did you mean "test_passes"?',
    ],
    [criterion('{ type: grep_output, pattern: "(" }'), "task.yaml:3:35: pattern is not a valid regular expression"],
    [criterion("{ type: screenshot, url: http://localhost }"), "a page that merely loads is no pass"],
    [
      `${criterion("{ type: file_exists, path: x }")}max_retrys: 1`,
      'task.yaml:4:1: unknown key "max_retrys"; did you mean "max_retries"?',
    ],
    [`${criterion("{ type: file_exists, path: x }")}prompt: Again`, 'task.yaml:4:1: the key "prompt" is given twice'],
    ["prompt: Go", "success_criteria is missing"],
    ["", "the file must be a table, not empty"],
    ["prompt: [", "not valid YAML or JSON"],
    [bomb, "its aliases expand more than 1000 times"],
    [`tasks:\n${step("a", "c")}${step("b", "a")}${step("c", "b")}`, "in a cycle: c -> b -> a -> c"],
    [`tasks:\n${step("build", "")}${step("b", "biuld")}`, 'unknown task "biuld"; did you mean "build"?'],
  ])("%j is refused: %s", async ([text = "", message = ""]) => {
    expect(await errorsOf(text, "task.yaml")).toContain(message);
  });
});

describe("before a run starts", () => {
  test.for([
    [solo().replace("worker", "claude"), [], "claude, which the kind claude runs, was not found on PATH; install it"],
    [solo().replace("worker", "copilot"), [], "copilot runs only in herdr's panes"],
    [solo(), ["--host", "herdr"], "herdr does not answer at"],
    [solo().replace('prompt = "Do the work"', ""), [], "headless nobody can type one"],
    [solo(finish(), "max_cost_usd = 5"), [], "max_cost_usd cannot be enforced: worker reports no cost"],
    [solo(finish(), "", 'cwd = "nowhere"'), [], "nowhere is not a folder"],
    [solo(finish(), "", 'worktree = { base = "trunk" }'), [], "trunk, is no branch or commit"],
    [`[vars]\ntask = "x"\n${solo()}`, ["--var", "tsak=y"], 'did you mean "task"?'],
    [solo(), ["--var", "task"], "expected name=value"],
    [solo(), ["--hots", "herdr"], "Did you mean --host?"],
  ] as [string, string[], string][])("%#: exit 2, and nothing is started", async ([toml, args, message]) => {
    const box = sandbox().agent("worker", "true");
    const { code, stderr } = await box.loop(toml, ...args);
    expect([code, stderr, box.has(box.state)]).toEqual([2, expect.stringContaining(message), false]);
  });

  test("a folder needs a repository with a commit", async () => {
    const box = sandbox({}, { git: false }).agent("worker", "true");
    expect(await box.loop(solo())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("is not in a git repository"),
      json: { ok: false },
    });
    box.git("init", "--quiet");
    expect(await box.loop(solo())).toMatchObject({ code: 2, stderr: expect.stringContaining("has no commit yet") });
  });

  test("a file with a BOM and CRLF reads as a clean one; UTF-16 and an oversized one are refused by name", async () => {
    const box = sandbox().agent("worker", "true");
    await box.loop(`\ufeff${solo().replace('"Do the work"', '"""\nOne\nTwo"""')}`.replaceAll("\n", "\r\n"));
    expect(box.prompt("impl", 1)).toContain("]\n\nOne\nTwo\n\n");
    writeFileSync(join(box.repo, "loop.toml"), `\ufeff${solo()}`, "utf16le");
    expect((await box.cli("validate")).stderr).toContain("loop.toml: not UTF-8 text");
    expect((await box.loop(`#${"x".repeat(5_000_000)}`)).stderr).toContain("over the limit of 4 MB");
  });
});
