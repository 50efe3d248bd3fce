import { type Box, sandbox, until } from "../support/index.ts";

/** Markup, a window title, a screen clear and a clipboard write. */
export const HOSTILE = "<img src=x onerror=alert(1)><b>bold</b>\x1b]0;retitled\x07\x1b[2J\x1b]52;c;aGk=\x07";

const ASKS = `[loop]
name = "asks"
max_iterations = 9
[[slot]]
name = "impl"
kind = "worker"
prompt = "Write the greeting"
[[rule]]
when = { op = "eq", field = "slot", value = "impl" }
[rule.then]
run = ["cat", "greeting.txt"]
on_success = { approve = "Ship {{impl.handoff.verdict}}?", on_success = { finish = "shipped" }, on_failure = { fail = "refused" } }
`;

/** A loop whose agent writes HOSTILE in a file, its handoff and its output, and which then asks for an approval. */
export function askingBox(first = ""): Box {
  const box = sandbox({ "loop.toml": ASKS });
  box.write({ [`${box.out}/hostile`]: HOSTILE, [`${box.out}/quoted`]: JSON.stringify(HOSTILE) });
  return box.agent("worker", `${first}\ntee greeting.txt < "$OUT/hostile"; verdict "$(cat "$OUT/quoted")"`);
}

export async function reaches(box: Box, state: string) {
  await until(async () => (await box.status()).state === state, `the run to be ${state}`);
  return box.status();
}
