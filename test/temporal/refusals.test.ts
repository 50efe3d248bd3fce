import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { freePort } from "../../src/system/port.ts";
import { withoutCredentials } from "../../src/temporal/remote.ts";
import { Box } from "../support/box.ts";
import { PROJECT } from "../support/tools.ts";
import { hasSdk } from "./cluster.ts";

const graph = (slot = "", node = "") =>
  `[[slot]]\nname = "s"\nkind = "fake"\nprompt = "Go"\n${slot}\n[[node]]\nname = "n"\nslot = "s"\n${node}\n`;

let box: Box | undefined;
afterEach(() => box?.dispose());

async function setUp(toml: string) {
  box = new Box().agent("fake", "").write({ "graph.toml": toml });
  const address = `127.0.0.1:${await freePort()}`;
  return { box, address, run: ["run", "graph.toml", "--temporal", address, "--remote", box.repo] };
}

test("without the SDK, run and worker print the one line that adds it", async () => {
  const { box, address, run } = await setUp(graph());
  const copy = join(box.root, "package");
  for (const name of ["dist", "kinds.toml", "package.json"])
    cpSync(join(PROJECT, name), join(copy, name), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(copy, "node_modules"));
  for (const args of [run, ["worker", "--temporal", address]]) {
    const options = { cwd: box.repo, env: box.env, encoding: "utf8" } as const;
    expect(spawnSync(process.execPath, [join(copy, "dist", "cli.js"), ...args], options)).toMatchObject({
      status: 2,
      stderr: `herdr-loop: Temporal's SDK is not installed; add it with: npm ci --ignore-scripts --prefix ${copy}/temporal\n`,
    });
  }
});

test.skipIf(!hasSdk)("an unreachable server is an error before anything starts (needs the SDK)", async () => {
  const { box, address, run } = await setUp(graph());
  for (const ran of await Promise.all([box.cli(...run), box.cli("worker", "--temporal", address)]))
    expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining(`Temporal server at ${address}`)]);
  expect(box.git("for-each-ref", "refs/herdr-loop")).toBe("");
});

test.skipIf(!hasSdk)("what no worker would have is refused, all at once (needs the SDK)", async () => {
  const { box, run } = await setUp(graph('cwd = "../out"\nenv = { A = "b" }', 'for_each = { file = "list" }'));
  const { code, stderr } = await box.write({ list: "a\n" }).cli(...run);
  expect(code).toBe(2);
  expect(stderr).toMatch(/lies outside the repository.*\n.*has env values.*\n.*list, which is not committed/);
});

test.each([
  ["https://me:token@example.com/a.git", "https://example.com/a.git"],
  ["https://token@example.com/a.git?private=1", "https://example.com/a.git"],
  ["https://me:p@ss@example.com/a.git", "https://example.com/a.git"],
  ["ssh://git:word@example.com/a.git", "ssh://git@example.com/a.git"],
  ["git+ssh://git@example.com/a.git", "git+ssh://git@example.com/a.git"],
  ["git@example.com:a.git", "git@example.com:a.git"],
])("%s is stored as %s", (url, stored) => {
  expect(withoutCredentials(url)).toBe(stored);
});
