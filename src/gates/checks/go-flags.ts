import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Env } from "../../system/process.ts";

const GO_TEST = /\bgo(?:\.exe)? +test\b/;

let saved: Promise<string> | undefined;

/**
 * Has go test list its tests, however it is started. Without that, a package whose tests all ran and one that exited
 * in `init` both print only "ok". Other go commands ignore the flag. `verbose` says that it is sure to take effect.
 */
export async function withGoTestsListed(line: string, env: Env, cwd: string): Promise<{ env: Env; verbose: boolean }> {
  const named = GO_TEST.test(line);
  if (!named && !existsSync(join(cwd, "go.mod"))) return { env, verbose: false };
  const GOFLAGS = `${env.GOFLAGS || (await savedFlags(env))} -test.v`.trim();
  return { env: { ...env, GOFLAGS }, verbose: named && !/GOFLAGS|-v=false/.test(line) };
}

/** What `go env -w` stored, which the variable would hide. */
function savedFlags(env: Env): Promise<string> {
  saved ??= promisify(execFile)("go", ["env", "GOFLAGS"], { env, timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => "",
  );
  return saved;
}
