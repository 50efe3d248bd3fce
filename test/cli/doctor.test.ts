import { join } from "node:path";
import { expect, test } from "vitest";
import { startSimulator } from "../support/herdr/index.ts";
import { type Box, sandbox, withHerdr } from "../support/index.ts";

async function doctor(box: Box) {
  const { code, stdout } = await box.cli("doctor", "--json");
  const { checks } = JSON.parse(stdout) as { checks: { name: string; status: string; detail: string; fix?: string }[] };
  expect(checks.filter((it) => it.status !== "ok" && !it.fix)).toEqual([]);
  return { code, ...Object.fromEntries(checks.map((it) => [it.name, `${it.status}: ${it.detail}`])) };
}

const program = (box: Box, name: string, script: string) =>
  box.write({ [join(box.bin, name)]: `#!/bin/sh\n${script}\n` });
const like = (pattern: RegExp) => expect.stringMatching(pattern);

test("a sound machine passes, and is left as it was", async () => {
  const box = program(sandbox(), "claude", "echo '2.1.9 (Claude Code)'");
  await withHerdr(box, startSimulator);
  expect(await doctor(box)).toMatchObject({
    code: 0,
    git: like(/^ok/),
    herdr: like(/^ok/),
    claude: like(/^ok: 2.1.9,/),
  });
  expect(box.has(box.state)).toBe(false);
});

test("every fault is reported at once, each with its fix", async () => {
  const box = sandbox().write({ file: "" });
  program(box, "git", "echo git version 2.9.1");
  program(box, "codex", "printf 'broken\\033]0;x\\007' >&2; exit 1");
  Object.assign(box.env, { HERDR_LOOP_STATE_DIR: join(box.repo, "file", "state"), HERDR_LOOP_BROWSER: "none" });
  expect(await doctor(box)).toMatchObject({
    code: 1,
    git: like(/^warning: 2.9.1/),
    herdr: like(/^warning: .*headless/),
    codex: like(/^warning: .*broken/),
    agents: like(/^problem/),
    browser: like(/^warning/),
    state: like(/^problem: .*not a folder/),
  });
  const { stdout } = await box.cli("doctor");
  expect(stdout).toContain("npm install -g @anthropic-ai/claude-code");
  expect(stdout).not.toContain("\x1b");
});

test("a broken kinds file and a damaged journal are problems", async () => {
  const box = sandbox().kinds("[claude]\nmax_concurent = 2");
  box.write({ [join(box.state, "journal.db")]: "not a database, though it is long enough to be read as one" });
  expect(await doctor(box)).toMatchObject({ code: 1, kinds: like(/^problem: .*:2:1/), state: like(/^problem/) });
});
