import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/index.ts";
import { PROJECT } from "../support/tools.ts";

test.for(["build", "test", "http", "custom"])(
  "a %s task validates, and names a schema on this machine",
  async (type) => {
    const box = sandbox();
    for (const file of ["a.yaml", "a.json"]) {
      await box.cli("define", type, "-o", file);
      expect(existsSync(new URL(/file:[^"\n]+/.exec(box.read(file))?.[0] ?? ""))).toBe(true);
    }
    expect(await box.cli("validate", "a.yaml", "a.json")).toMatchObject({ code: 0, stderr: "" });
  },
);

test("a project's own herdr-loop is named by a relative path", async () => {
  const box = sandbox();
  mkdirSync(join(box.repo, "node_modules"));
  symlinkSync(PROJECT, join(box.repo, "node_modules", "herdr-loop"));
  await box.cli("define", "test", "-o", "tasks/a.yaml");
  expect(box.read("tasks/a.yaml")).toMatch(
    /^# yaml-language-server: \$schema=\.\.\/node_modules\/herdr-loop\/schemas\/task.json\n/,
  );
});

test("it overwrites nothing", async () => {
  const box = sandbox({ "a.yaml": "mine" });
  expect([(await box.cli("define", "test", "-o", "a.yaml")).code, box.read("a.yaml")]).toEqual([2, "mine"]);
});
