import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, sandbox } from "../support/index.ts";
import { solo } from "../support/toml.ts";

test("bash completes commands, flags, choices, kinds, slots and runs, and leaves files to the shell", async () => {
  const box = sandbox().agent("worker", "true");
  box.write({ [join(box.bin, "herdr-loop")]: `#!/bin/sh\nexec node "${CLI}" "$@"\n` });
  const { run } = (await box.loop(solo())).json;
  const script = (await box.cli("completions", "bash")).stdout;
  const complete = (line: string) => {
    const press = `COMP_WORDS=(herdr-loop "$@"); COMP_CWORD=$#; _herdr_loop; echo "\${COMPREPLY[@]}"`;
    const args = ["-c", `${script}\n${press}`, "bash", ...line.split(" ")];
    return execFileSync("bash", args, { cwd: box.repo, env: box.env, encoding: "utf8" }).trim();
  };
  const expected = {
    st: "status stop steer",
    plu: "",
    "probe --wr": "--write",
    "run --host he": "herdr headless",
    "probe --host herdr wor": "worker",
    "define h": "http",
    "steer ": "impl",
    "status --json ": run,
    "run lo": "",
  };
  expect(Object.fromEntries(Object.keys(expected).map((line) => [line, complete(line)]))).toEqual(expected);
});

test("another shell is refused, with those that there are", async () => {
  expect(await sandbox().cli("completions", "csh")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
