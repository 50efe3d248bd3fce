import { join } from "node:path";
import type { Box } from "../test/support/box.ts";
import { execute } from "./measure.ts";

/** ralph-orchestrator's `ralph`, from the crate `ralph-cli`. */
export const RALPH_BIN = process.env.RALPH_BIN;

/** An event by ralph's own command, and the same line written straight to its file, which spares it a process. */
export const EMIT = {
  command: `"${RALPH_BIN}" emit work.done "$$" > /dev/null`,
  append: `read events < .ralph/current-events; echo '{"topic":"work.done","payload":"'$$'","ts":"2027-01-01T00:00:00Z"}' >> "$events"`,
};

/** Readies `command` as a custom backend. It emits an event each turn, without which ralph sleeps for 250 ms. */
export function ralphOn(box: Box, command: string, turns: number, emit = EMIT.command): () => Promise<unknown> {
  const backend = join(box.bin, "backend");
  const config = {
    cli: { backend: "custom", command: backend, prompt_mode: "stdin" },
    event_loop: { max_iterations: turns, max_runtime_seconds: 3600 },
  };
  box.write({ [backend]: `#!/bin/sh\n${emit}\n${command}\n`, "ralph.yml": JSON.stringify(config) });
  return () => execute(box, RALPH_BIN ?? "", "run", "--no-tui", "--skip-preflight", "--prompt", "Work");
}
