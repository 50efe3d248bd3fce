import { inert } from "../../core/text.ts";

/** First-run questions that herdr takes for an idle agent. Enter there would grant trust. */
export const TRUST_QUESTION = /trust (this|the|the following) (folder|files|contents|project|directory|workspace)/i;

const MOST_LINES = 25;

/** The part of a screen that is the dialog: what is under its last rule or box top, else the last lines. */
export function dialogOn(screen: string): string {
  const lines = inert(screen)
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => line.trim());
  const top = lines.findLastIndex((line, index) => /^\s*[╭┌]?─{8,}/.test(line) && index < lines.length - 2);
  return lines
    .slice(top + 1)
    .filter((line) => !/^[\s─╌━╰╯└┘]+$/.test(line))
    .slice(-MOST_LINES)
    .join("\n");
}

/** Whether a screen shows more than the shell's echo of the command that started `program`. */
export function hasDrawn(screen: string, program: string): boolean {
  const lines = screen.split("\n").filter((line) => line.trim());
  const typed = lines.findLastIndex((line) => line.includes("export HERDR_AGENT="));
  const command = lines.findIndex((line, index) => typed >= 0 && index > typed && line.includes(program));
  // A long command goes on for as many lines as it fills.
  const width = Math.max(60, ...lines.map((line) => line.length));
  const last = command < 0 ? typed : lines.findIndex((line, index) => index >= command && line.length < width - 1);
  return lines.length > (command >= 0 && last < 0 ? lines.length : last + 1);
}
