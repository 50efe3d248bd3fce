import { oneLine, shellLine } from "../../core/text.ts";
import type { Check } from "../../manifest/spec.ts";
import { checkCommand } from "./command.ts";
import { checkFile, checkMerged } from "./files.ts";
import { type CheckContext, type Finding, failed } from "./finding.ts";

export async function runCheck(check: Check, context: CheckContext): Promise<Finding> {
  switch (check.type) {
    case "command":
    case "build_succeeds":
      return checkCommand(check, context);
    case "file_exists":
      return checkFile(check, context);
    case "merged":
      return checkMerged(check, context);
    case "grep_output":
      return (await import("./grep.ts")).checkGrep(check, context);
    default:
      return failed(`${check.type} is not supported`);
  }
}

export function nameCheck(check: Check): string {
  if ("url" in check) return `${check.type} ${oneLine(check.url)}`;
  if (!("command" in check)) return check.type;
  const line = `\`${oneLine(typeof check.command === "string" ? check.command : shellLine(check.command))}\``;
  return check.type === "command" ? line : `${check.type} ${line}`;
}
