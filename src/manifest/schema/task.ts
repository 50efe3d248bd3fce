import * as z from "zod";
import { check } from "./check.ts";
import { count, sharedKeys, table, text, vars } from "./common.ts";

const title = text
  .max(100, "must be at most 100 characters")
  .refine(
    (word) => !(word in Object.prototype) && !/[[\n]/.test(word),
    "must be one line, with no [ and not a reserved word",
  );

const fileKeys = {
  $schema: z.string().optional(),
  name: title.optional(),
  description: z.string().optional(),
  vars: vars.optional(),
  timeout_minutes: z.number().positive("must be more than 0").optional(),
  ...sharedKeys,
};

const taskKeys = {
  ...fileKeys,
  type: z.string().optional(),
  prompt: z.string().regex(/\S/, "must not be empty"),
  kind: text.optional(),
  model: text.optional(),
  args: z.array(z.string()).optional(),
  cwd: text.optional(),
  worktree: z.boolean().optional(),
  max_retries: z.int("must be a whole number").min(0, "must not be negative").optional(),
  escalation: z.enum(["stop", "notify", "revert"]).optional(),
  retry_backoff: z.enum(["exponential", "fixed", "linear"]).optional(),
  retry_delay_seconds: z.number().min(0, "must not be negative").optional(),
  pre_checks: z.array(check).nullish(),
  post_checks: z.array(check).nullish(),
  success_criteria: z.array(check).min(1, "must hold a check: an agent's word does not end a task"),
};

export const taskFile = table(taskKeys);

export const pipelineTask = table({
  ...taskKeys,
  name: title,
  depends_on: z.array(text).nullish(),
  queue: text.optional(),
});

export const pipelineFile = table({
  ...fileKeys,
  max_concurrent: count.optional(),
  fail_fast: z.boolean().optional(),
  tasks: z.array(pipelineTask).min(1, "must not be empty"),
});
