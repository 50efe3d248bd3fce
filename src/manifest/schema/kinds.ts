import * as z from "zod";
import { argv, count, duration, name, table, text } from "./common.ts";

const milliseconds = z.int("must be a whole number").min(0, "must not be negative");

export const kind = table({
  command: argv.optional(),
  program: text.optional(),
  max_concurrent: count.optional(),
  mid_turn_injection: z.boolean().optional(),
  startup_keys: z.array(text).optional(),
  startup_settle_ms: milliseconds.optional(),
  multiline_paste_settle_ms: milliseconds.optional(),
  silence_timeout: duration.optional(),
  measured: z.union([text, z.literal(false)], "must say what was probed and when, or be false").optional(),
  tier: z.enum(["structured", "screen"]).optional(),
  ready_ms: milliseconds.optional(),
  first_turn_ms: milliseconds.optional(),
  mid_turn: z.enum(["joins", "queues", "interrupts", "lost"]).optional(),
});

export const kindsFile = z.record(name, kind);
