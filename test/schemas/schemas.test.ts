import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { tomlValue } from "../../src/manifest/toml.ts";
import { PROJECT } from "../support/tools.ts";

const read = (path: string) => readFileSync(join(PROJECT, path), "utf8");
const accepts = (format: string, data: unknown) =>
  z.fromJSONSchema(JSON.parse(read(`schemas/${format}.json`))).safeParse(JSON.parse(JSON.stringify(data))).success;

test("the schemas and herdr-plugin.toml are what their sources generate", () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/generate.mjs", "--check"], { cwd: PROJECT });
  expect([status, String(stderr)]).toEqual([0, ""]);
});

test.for([
  ["loop", read("examples/demo/loop.toml"), "max_iterations"],
  ["kinds", read("kinds.toml"), "max_concurrent"],
  ["graph", '[[node]]\nname = "a"\nloop = "a.toml"\nfor_each = { file = "list" }', "for_each"],
  [
    "task",
    'prompt = "Go"\nmax_retries = 1\nsuccess_criteria = [{ type = "http_status", url = "http://a" }]',
    "max_retries",
  ],
  ["task", '[[tasks]]\nname = "a"\nprompt = "Go"\nsuccess_criteria = [{ type = "file_exists", path = "a" }]', "path"],
])("the %s schema takes a sound file, and refuses a misspelt key", ([format = "", text = "", key]) => {
  expect(accepts(format, tomlValue(text))).toBe(true);
  expect(accepts(format, tomlValue(text.replace(`${key} =`, `${key}s =`)))).toBe(false);
});
