import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { tomlValue } from "../../manifest/toml.ts";
import { ifExists } from "../../system/files.ts";
import { at, listAt } from "../../system/json.ts";
import { takeFlag } from "../args.ts";
import type { Setup } from "../harness.ts";

export function codexHome({ env }: Setup): string {
  return env.CODEX_HOME || join(env.HOME ?? homedir(), ".codex");
}

/** A setting as codex will see it. An override replaces the user's value, so ours have to start from it. */
export function settingOf(setup: Setup, key: string): unknown {
  const override = takeFlag(setup.args, "-c", "--config").values.findLast((it) => it.startsWith(`${key}=`));
  const text = override ?? ifExists(() => readFileSync(join(codexHome(setup), "config.toml"), "utf8")) ?? "";
  return at(tomlValue(text), ...key.split(".")) ?? override?.slice(key.length + 1);
}

export function override(key: string, value: unknown): string[] {
  return ["-c", `${key}=${JSON.stringify(value)}`];
}

/**
 * The user's arguments and our grants, as `-c` overrides where there is one: `codex app-server` ignores the flags.
 * Inside its sandbox codex runs any command, the gates included.
 */
export function codexArgs(setup: Setup): string[] {
  let rest = setup.args;
  const take = (...names: string[]) => {
    const taken = takeFlag(rest, ...names);
    rest = taken.rest;
    return taken.values;
  };
  const [model, approval] = [take("-m", "--model").at(-1), take("-a", "--ask-for-approval").at(-1)];
  const chosen = take("-s", "--sandbox").at(-1);
  const added = take("--add-dir").map((dir) => resolve(setup.cwd, dir));
  const bypass = rest.includes("--dangerously-bypass-approvals-and-sandbox");
  const open = bypass || settingOf(setup, "sandbox_mode") === "danger-full-access";
  const rootsKey = "sandbox_workspace_write.writable_roots";
  const roots = [...listAt(settingOf(setup, rootsKey)), ...added, dirname(setup.handoff)];
  return [
    ...rest,
    ...(model ? override("model", model) : []),
    ...(approval || bypass ? override("approval_policy", approval ?? "never") : []),
    ...override("sandbox_mode", chosen ?? (open ? "danger-full-access" : "workspace-write")),
    ...override(rootsKey, setup.root === setup.cwd ? roots : [...roots, setup.root]),
  ];
}
