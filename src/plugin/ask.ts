import { createInterface } from "node:readline";

/** Lines that arrive closer together than this are one paste. */
const PASTE_MS = 50;

/** Asks in the terminal. Undefined at Ctrl-C or Ctrl-D. A paste of several lines is one answer, which Enter ends. */
export function ask(prompt: string): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stdout, prompt });
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  return new Promise((resolve) => {
    reader.on("line", (line) => {
      lines.push(line);
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (reader.line) return;
        resolve(lines.join("\n").trim());
        reader.close();
      }, PASTE_MS);
    });
    reader.on("close", () => resolve(undefined)).prompt();
  });
}
