// A scripted agent. Like any `command` kind, it reads its prompt from stdin, works in its tree and writes its handoff.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const [role, pause] = process.argv.slice(2);
const prompt = readFileSync(0, "utf8");

async function say(line) {
  console.log(line);
  await setTimeout(Number(pause));
}

if (role === "implement") {
  // It forgets about accents until a failing test tells it.
  const accents = prompt.includes("drops accents");
  await say(accents ? "The gate says that accents are lost. Decomposing them first." : "Reading slugify.mjs.");
  const steps = [
    ...(accents ? ['.normalize("NFD")', '.replace(/\\p{M}/gu, "")'] : []),
    ".toLowerCase()",
    '.replace(/[^a-z0-9]+/g, "-")',
    '.replace(/^-|-$/g, "")',
  ];
  writeFileSync("slugify.mjs", `export function slugify(title) {\n  return title\n    ${steps.join("\n    ")};\n}\n`);
  await say("Wrote slugify.mjs.");
  writeFileSync(process.env.HERDR_LOOP_HANDOFF, `slugify now takes ${steps.length} steps.\n`);
} else {
  const [, base] = /git diff (\w+)/.exec(prompt);
  const diff = execFileSync("git", ["diff", base], { encoding: "utf8" });
  await say(diff);
  const verdict = diff.includes("toLowerCase") ? "clean" : "changes-requested";
  await say(`Verdict: ${verdict}`);
  writeFileSync(process.env.HERDR_LOOP_HANDOFF, `---\nverdict: ${verdict}\n---\nA slug has to be in lower case.\n`);
}
