import { dirname } from "node:path";
import { at, numberAt, stringAt } from "../system/json.ts";
import { nameable } from "./args.ts";
import { classify } from "./failure.ts";
import { type Harness, type HarnessSignal, type Reader, type Setup, said } from "./harness.ts";

/** Gemini trusts folders one by one, so without --skip-trust it would refuse every new worktree. */
function geminiArgs({ args, root, cwd, handoff, shared, commands }: Setup): string[] {
  const hasMode = args.some((arg) => /^(-y|--yolo|--approval-mode(=.*)?)$/.test(arg));
  const folders = [dirname(handoff), shared, ...(root === cwd ? [] : [root])];
  const allowed = nameable([...commands, "git diff"]).filter((command) => !command.includes(","));
  return [
    ...args,
    "--skip-trust",
    ...(hasMode ? [] : ["--approval-mode", "auto_edit"]),
    ...folders.flatMap((folder) => ["--include-directories", folder]),
    ...allowed.flatMap((command) => ["--allowed-tools", `run_shell_command(${command})`]),
  ];
}

export const gemini: Harness = {
  plain: (setup) => ({ argv: geminiArgs(setup) }),
  headless: {
    reports: { cost: false, tokens: true },
    launch: (setup, session) => ({
      argv: [setup.kind.program, ...geminiArgs(setup), "-o", "stream-json", ...(session ? ["--resume", session] : [])],
    }),
    reader,
  },
};

function reader(): Reader {
  let tool = "a tool";
  return (line, now) => {
    switch (stringAt(line, "type")) {
      case "init":
        return [{ is: "session", id: stringAt(line, "session_id") ?? null }];
      case "message":
        if (at(line, "role") === "user") return [{ is: "took" }];
        return [{ is: "said", text: stringAt(line, "content") ?? "", by: "agent" }];
      case "tool_use":
        tool = stringAt(line, "tool_name") ?? tool;
        return [];
      case "tool_result":
        if (/not_registered|policy|not_in_workspace/.test(stringAt(line, "error", "type") ?? ""))
          return [{ is: "denied", tool }];
        return said(stringAt(line, "output"), "tool");
      case "result": {
        const spent: HarnessSignal = { is: "spent", spend: { tokens: numberAt(line, "stats", "total_tokens") } };
        if (at(line, "status") === "success") return [spent, { is: "ended", structured: true }];
        return [spent, { is: "failed", failure: classify(stringAt(line, "error", "message") ?? "gemini failed", now) }];
      }
      default:
        return [];
    }
  };
}
