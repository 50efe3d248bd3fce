import { appendFileSync, existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Logs each turn in its folder. "hold" works until a file named `release` appears, and "ask" shows a dialog. */
export default async function play({ prompt, turn, argv, ask }) {
  const log = (entry) => appendFileSync("turns.jsonl", `${JSON.stringify(entry)}\n`);
  log({ prompt, turn, argv });
  if (prompt.includes("ask")) log({ key: await ask("Delete the build folder?") });
  if (!prompt.includes("hold")) return;
  while (!existsSync("release")) await sleep(20);
  rmSync("release");
}
