import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";

/** Gives `now` with the guarded parts of `was` in place of its own, or undefined if those are the same. */
export type Restorer = (was: string, now: string) => string | undefined | Promise<string | undefined>;

const PACKAGE_KEYS = ["scripts", "config", "jest", "vitest", "mocha", "ava", "tap", "c8", "nyc"];

const PYPROJECT_KEYS = [
  "tool.pytest",
  "tool.coverage",
  "tool.tox",
  "tool.poe",
  "tool.taskipy",
  "tool.pdm.scripts",
  "tool.hatch.envs.*.scripts",
  "project.entry-points.pytest11",
];

const CARGO_KEYS = [
  "test",
  "profile.test",
  "package.autotests",
  "workspace.default-members",
  ...["lib", "bin.*"].flatMap((target) => ["test", "doctest", "harness"].map((key) => `${target}.${key}`)),
];

const toml = (keys: string[]): Restorer => {
  return async (was, now) => (await import("./toml.ts")).restoreToml(was, now, keys);
};

const RESTORERS = new Map<string, Restorer>([
  ["package.json", restorePackage],
  ["pyproject.toml", toml(PYPROJECT_KEYS)],
  ["Cargo.toml", toml(CARGO_KEYS)],
  ["setup.cfg", pieces(/^(?=\[)/m, /^\[(?:tool:pytest|coverage:|tox:|testenv|aliases)/)],
  [
    ".npmrc",
    pieces(/^/m, /^\s*["']?(?:script-shell|shell-emulator|node-options|ignore-scripts|if-present|workspaces?)\b/),
  ],
]);

/** For a file of which only a part is protected, so that the rest can gain a dependency. */
export const restorerFor = (path: string): Restorer | undefined => RESTORERS.get(posix.basename(path));

export function parsePackage(text: string | undefined): Record<string, unknown> | undefined {
  try {
    return { ...JSON.parse(text?.trim() || "{}") };
  } catch {
    return undefined;
  }
}

function restorePackage(was: string, now: string): string | undefined {
  const [before, after] = [parsePackage(was), parsePackage(now)];
  // A broken original has nothing to hold to, and mending it may be the task.
  if (!before) return undefined;
  if (!after) return was;
  if (PACKAGE_KEYS.every((key) => isDeepStrictEqual(before[key], after[key]))) return undefined;
  const guarded = Object.fromEntries(PACKAGE_KEYS.map((key) => [key, before[key]]));
  return `${JSON.stringify({ ...after, ...guarded }, null, 2)}\n`;
}

function pieces(boundary: RegExp, guarded: RegExp): Restorer {
  const pick = (text: string, wanted: boolean) =>
    text
      .split(boundary)
      .filter((piece) => guarded.test(piece) === wanted)
      .map((piece) => `${piece.trimEnd()}\n`)
      .join("");
  return (was, now) => (pick(was, true) === pick(now, true) ? undefined : pick(now, false) + pick(was, true));
}
