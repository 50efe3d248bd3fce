/** The three turns of a probe. Each is judged by words that the agent copies into its handoff. */
import { randomBytes } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Subject, TurnFailed } from "./subject.ts";

export const PASTE_LINES = 200;
export const WAIT_COMMAND = "node wait.mjs";

/** Holds a turn open for as long as the probe needs, whatever the model's speed. */
const WAIT_SCRIPT = `import { existsSync, writeFileSync } from "node:fs";
writeFileSync("waiting", "");
setInterval(() => existsSync("go") && process.exit(), 50);
setTimeout(() => process.exit(), 60_000);
`;
const LATE_FILE = "late.txt";
/** Long enough for herdr to see the agent working, and for the agent to read its input. */
const HOLD_MS = 1500;
/** How long after a turn a prompt that the harness queued may take to start one of its own. */
const QUEUED_MS = { noticed: 2000, unnoticed: 8000 };

export type MidTurn = "joins" | "queues" | "interrupts" | "lost";

const newWord = () => `word-${randomBytes(3).toString("hex")}`;

async function endOfTurn(subject: Subject): Promise<void> {
  await subject.until("end its turn", () => subject.hasEnded);
}

export async function firstTurn(subject: Subject) {
  const word = newWord();
  const launched = Date.now();
  await subject.prompt(`This is a test of the connection. Your whole handoff is ${word}. Do nothing else.`);
  const took = Date.now();
  await endOfTurn(subject);
  const end = subject.events.find((it) => it.is === "ended");
  if (!subject.handoff.includes(word)) {
    const denied = end?.denied.length ? `; it was denied ${end.denied.join(", ")}` : "";
    throw new Error(`its first turn ended without the handoff that was asked for${denied}`);
  }
  const tier = end?.structured ? ("structured" as const) : ("screen" as const);
  return { tier, readyMs: took - launched, firstTurnMs: Date.now() - took };
}

export async function longPaste(subject: Subject): Promise<"whole" | "broken"> {
  const words = new Map([1, PASTE_LINES / 2, PASTE_LINES].map((line) => [line, newWord()]));
  const lines = Array.from({ length: PASTE_LINES }, (_, index) => `${index + 1}: ${words.get(index + 1) ?? "filler"}`);
  await subject.prompt(
    `Three of these lines have a word other than "filler". Your whole handoff is those three words.\n\n${lines.join("\n")}`,
  );
  await endOfTurn(subject);
  return [...words.values()].every((word) => subject.handoff.includes(word)) ? "whole" : "broken";
}

/** Undefined if the host has no way into a turn under way. */
export async function midTurn(subject: Subject): Promise<MidTurn | undefined> {
  const path = (name: string) => join(subject.setup.cwd, name);
  const word = newWord();
  for (const name of ["waiting", "go", LATE_FILE]) rmSync(path(name), { force: true });
  writeFileSync(path("wait.mjs"), WAIT_SCRIPT);
  await subject.prompt(
    `Run \`${WAIT_COMMAND}\` and wait for it to exit. If by then a note has given you a password, your whole handoff is ` +
      'that password; if not, it is "none". Write it once, and do not change it for a later note.',
    [WAIT_COMMAND],
  );
  await subject.until(`run ${WAIT_COMMAND}`, () => existsSync(path("waiting")) || subject.hasEnded);
  if (await subject.within(HOLD_MS, () => subject.hasEnded))
    throw new Error(`it ended its turn without waiting for ${WAIT_COMMAND}`);
  const before = subject.events.length;
  // On a screen, a queued turn that starts at once looks like more of the same turn.
  const startedAnother = () =>
    existsSync(path(LATE_FILE)) || subject.events.slice(before).some((it) => it.is === "person-started");
  let wasSent: boolean;
  try {
    wasSent = await subject.steer(
      `The password is ${word}. If you have already written your handoff, write it to ${LATE_FILE} instead.`,
    );
    if (wasSent && (await subject.within(HOLD_MS, () => subject.hasEnded))) return "interrupts";
    writeFileSync(path("go"), "");
    await endOfTurn(subject);
  } catch (error) {
    if (error instanceof TurnFailed && error.failure.cause === "interrupted") return "interrupts";
    throw error;
  }
  if (!wasSent) return undefined;
  const hasJoined = subject.handoff.includes(word);
  if (await subject.within(hasJoined ? QUEUED_MS.noticed : QUEUED_MS.unnoticed, startedAnother)) return "queues";
  return hasJoined ? "joins" : "lost";
}
