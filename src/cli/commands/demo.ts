import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadManifest } from "../../manifest/load.ts";
import type { HostChoice } from "../../runtime/hosts.ts";
import { packageFile } from "../../system/package.ts";
import { git } from "../../workspace/git.ts";
import { runManifest } from "./run.ts";

export async function demo(options: { json?: boolean; host?: HostChoice }): Promise<number> {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "herdr-loop-demo-")));
  cpSync(packageFile("examples", "demo"), cwd, { recursive: true });
  const identity = [
    "-c",
    "user.name=herdr-loop",
    "-c",
    "user.email=herdr-loop@localhost",
    "-c",
    "commit.gpgsign=false",
  ];
  await git(["init", "--quiet", "--initial-branch=main"], { cwd });
  await git(["add", "--all", "--force"], { cwd });
  await git([...identity, "commit", "--quiet", "--message", "A function that fails its tests"], { cwd });
  process.stderr.write(
    `The demo's repository is ${cwd}. Its test fails; two scripted agents and a gate will see to that.\n`,
  );
  // Tabs open only in the herdr that the user is looking at, where the agents take their time so as to be seen.
  const host = options.host ?? (process.env.HERDR_SOCKET_PATH ? "auto" : "headless");
  const vars = { node: process.execPath, pause: host === "headless" ? "0" : "400" };
  const code = await runManifest(await loadManifest("loop.toml", { cwd, env: process.env, vars }), cwd, {
    ...options,
    host,
  });
  process.stderr.write(`To look around: cd ${cwd}\n`);
  return code;
}
