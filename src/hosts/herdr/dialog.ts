import { inert } from "../../core/text.ts";

/** First-run questions that herdr takes for an idle agent. Enter there would grant trust. */
export const TRUST_QUESTION = /trust (this|the) (folder|files|contents|project|directory|workspace)/i;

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
