export type AgentState = "idle" | "working" | "blocked" | "unknown";

interface View {
  title: string;
  lines: string[];
  /** Whether the screen holds every phrase, in any case. */
  has(...phrases: string[]): boolean;
}

/** The state that a kind's screen rules show, or nothing when none matches. Covers the main rules of five kinds. */
export function readScreen(kind: string, title: string, lines: string[]): AgentState | undefined {
  return readers[kind]?.({ title, lines, has: holder(lines) });
}

const readers: Record<string, (view: View) => AgentState | undefined> = {
  pi: ({ has }) => (has("working...") ? "working" : undefined),

  claude({ title, lines, has }) {
    if (/^[\u2800-\u28ff◐-◓] /.test(title)) return "working";
    const rules = lines.flatMap((line, row) => (line.trim().startsWith("───") ? [row] : []));
    const footerHas = holder(lines.slice((rules.at(-1) ?? -1) + 1));
    if (footerHas("enter to confirm", "esc to cancel")) return "blocked";
    const box = rules.length > 1 ? lines.slice(rules.at(-2), rules.at(-1)) : [];
    if (box.some((line) => line.trim().startsWith("❯")) && !holder(box)("esc to cancel")) return "idle";
    const asks = has("do you want to", "yes") || has("tab to amend") || has("waiting for permission");
    if (asks && !lines.some((line) => line.trim() === "❯")) return "blocked";
    return title.startsWith("✳ ") ? "idle" : undefined;
  },

  codex({ title, has }) {
    if (/action required/i.test(title)) return "blocked";
    if (title.split(" ").some((word) => /^[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]$/.test(word))) return "working";
    if (has("press enter to confirm or esc to cancel") || has("allow command?")) return "blocked";
    if (has("[y/n]") || has("do you want to", "yes")) return "blocked";
    return title.trim() ? "idle" : undefined;
  },

  gemini({ lines, has }) {
    if (has("│ apply this change") || has("│ allow execution")) return "blocked";
    if (has("yes", "waiting for user confirmation") || has("yes", "do you want to proceed?")) return "blocked";
    if (lines.some((line) => line.trim().startsWith("❯") && /yes|allow/i.test(line))) return "blocked";
    return has("esc to cancel") ? "working" : undefined;
  },

  opencode({ lines, has }) {
    const confirms = ["confirm", "submit", "toggle"].some((verb) => has("esc dismiss", `enter ${verb}`));
    if (has("△ permission required") || (confirms && (has("↑↓ select") || has("⇆ tab")))) return "blocked";
    if (has("esc to interrupt") || has("ctrl+c to interrupt")) return "working";
    return lines.some((line) => /[■⬝]{4}|opencode.*esc (again to )?interrupt/i.test(line)) ? "working" : undefined;
  },
};

function holder(lines: string[]): View["has"] {
  const text = lines.join("\n").toLowerCase();
  return (...phrases) => phrases.every((phrase) => text.includes(phrase));
}
