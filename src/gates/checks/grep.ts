import { createContext, Script } from "node:vm";
import { formatDuration, inert, oneLine } from "../../core/text.ts";
import { texts } from "../read.ts";
import { type CheckContext, type CheckOf, type Finding, failed, passed } from "./finding.ts";

/** The longest match that is sure to be found. */
const OVERLAP = 64 * 1024;
/** For one window of text, which a sane pattern searches in about a millisecond. */
const PATTERN_LIMIT_MS = 1000;

// Only a script's timeout can interrupt a regular expression.
const exec = new Script("pattern.exec(text)");
const sandbox = createContext();

class OutOfTime extends Error {}

export async function checkGrep(check: CheckOf<"grep_output">, context: CheckContext): Promise<Finding> {
  const { output } = context;
  const { source, should_match } = check;
  const files = !output
    ? []
    : source === "transcript"
      ? [output.stdout, output.stderr, output.tools]
      : [output[source]];
  const pattern = new RegExp(check.pattern, "gm");
  let line: string | undefined;
  try {
    for (const file of files) line ??= await firstMatch(pattern, file, context);
  } catch (error) {
    const runaway = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (!runaway && !(error instanceof OutOfTime)) throw error;
    const summary = `the pattern ran for over ${formatDuration(runaway ? PATTERN_LIMIT_MS : context.timeoutMs)} and was stopped`;
    return { status: "timed-out", summary, evidence: "Repetition inside repetition, as in (a+)+, is the usual cause." };
  }
  const summary = `the agent's ${source} ${line === undefined ? "does not match" : "matches"} /${check.pattern}/`;
  if ((line !== undefined) === should_match) return passed(summary);
  return failed(`${summary}, and it must${should_match ? "" : " not"}`, line);
}

async function firstMatch(pattern: RegExp, file: string, context: CheckContext): Promise<string | undefined> {
  let text = "";
  let from = 0;
  for await (const next of texts({ file }, context.signal)) {
    if (context.remainingMs() <= 0) throw new OutOfTime();
    // A window's cut edges are not the edges of lines: a match counts only if it starts well inside them.
    if (text.length > 2 * OVERLAP) {
      const match = search(pattern, text, from);
      if (match && match.index < text.length - OVERLAP) return around(text, match.index);
      text = text.slice(-2 * OVERLAP);
      from = OVERLAP;
    }
    text += inert(next);
  }
  const match = search(pattern, text, from);
  return match ? around(text, match.index) : undefined;
}

function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return exec.runInContext(Object.assign(sandbox, { pattern, text }), { timeout: PATTERN_LIMIT_MS });
}

function around(text: string, index: number): string {
  const start = Math.max(text.lastIndexOf("\n", index - 1) + 1, index - 100);
  return oneLine(text.slice(start, start + 400).split("\n")[0] ?? "", 400);
}
