import { readFileSync } from "node:fs";
import { basename } from "node:path";

export const kinds = [
  ...["pi", "claude", "codex", "gemini", "opencode", "cursor", "devin", "agy", "cline", "omp", "mastracode"],
  ...["copilot", "kimi", "kiro", "droid", "amp", "grok", "hermes", "kilo", "qodercli", "qwen", "maki"],
];
const interpreters = /^(node|bun|python[\d.]*|sh|bash|zsh|fish)$/;

export interface ProcessFacts {
  pid: number;
  name: string;
  argv: string[];
  /** The process's `HERDR_AGENT`. */
  hint?: string;
}

/** A process and its descendants, as far as `/proc` shows them; empty where there is no `/proc`. */
export function processTree(pid: number): ProcessFacts[] {
  const name = readProc(pid, "comm").trim();
  if (!name) return [];
  const argv = readProc(pid, "cmdline").replace(/\0+$/, "").split("\0");
  const variables = readProc(pid, "environ").split("\0");
  const hint = variables.find((entry) => entry.startsWith("HERDR_AGENT="))?.split("=")[1];
  const children = readProc(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number);
  return [{ pid, name, argv, hint }, ...children.flatMap(processTree)];
}

export function recognise({ name, argv: [program = "", ...args], hint }: ProcessFacts): string | undefined {
  const runsScript = interpreters.test(basename(program)) && !args.some((arg) => arg === "-c" || arg === "-e");
  const script = runsScript ? args.find((arg) => !arg.startsWith("-")) : undefined;
  return [hint, name, program, script]
    .map((candidate = "") => basename(candidate.toLowerCase()).replace(/\.(js|exe|cmd|bat|ps1)$/, ""))
    .find((candidate) => kinds.includes(candidate));
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}
