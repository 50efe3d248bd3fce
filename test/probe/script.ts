import { existsSync, readFileSync } from "node:fs";
import type { Script } from "../support/model.ts";

/** A model that does as the probe asks, from what its harness really sent it. */
export const probeScript: Script = (turn) => {
  const { prompt, handoff, history } = turn;
  const words = (text: string) => [...new Set(text.match(/word-[0-9a-f]{6}/g))].join(" ");
  if (!prompt.includes("wait.mjs")) return [{ write: handoff, content: words(prompt) }];
  const note = /The password is (\S+)\./.exec(JSON.stringify([history, Reflect.get(turn, "results")]))?.[1];
  const isLate = note && existsSync(handoff) && !readFileSync(handoff, "utf8").includes(note);
  const late = isLate ? [{ write: "late.txt", content: note }] : [];
  return [{ bash: "node wait.mjs" }, { write: handoff, content: note ?? "none" }, ...late];
};
