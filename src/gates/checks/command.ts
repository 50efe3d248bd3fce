import { formatDuration } from "../../core/text.ts";
import { describeExit, runGroup } from "../../system/process.ts";
import { tails } from "../digest/tail.ts";
import type { CheckContext, CheckOf, Finding } from "./finding.ts";
import { launch } from "./launch.ts";

export async function checkCommand(
  check: CheckOf<"command" | "build_succeeds" | "test_passes">,
  context: CheckContext,
): Promise<Finding> {
  const { cwd, env, signal, stdout, stderr } = context;
  const starts = [stdout.size, stderr.size] as const;
  const exit = await runGroup({
    ...launch(check.command, env, cwd),
    cwd,
    stdio: ["ignore", stdout.fd, stderr.fd],
    timeoutMs: context.remainingMs(),
    signal,
  });
  if (exit.cannotStart) return { status: "cannot-start", summary: exit.cannotStart, exitCode: null };
  if (exit.code === 0 && !exit.timedOut) return { status: "passed", summary: "exit 0", exitCode: 0 };
  return {
    status: exit.timedOut ? "timed-out" : "failed",
    summary: exit.timedOut ? `timed out after ${formatDuration(context.timeoutMs)}` : describeExit(exit),
    exitCode: exit.code,
    evidence: tails([stdout.since(starts[0]), stderr.since(starts[1])]),
  };
}
