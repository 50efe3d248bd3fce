import * as z from "zod";
import { check } from "./check.ts";
import { argv, duration, name, predicate, scalar, sharedKeys, table, text, vars } from "./common.ts";

const env = z.record(z.string().regex(/^[A-Za-z_]\w*$/), scalar);

export interface RawAction {
  prompt?: { slot: string; text: string };
  finish?: string;
  fail?: string;
  escalate?: boolean | string;
  approve?: string;
  run?: string[];
  check?: z.infer<typeof check>[];
  on_success?: RawAction;
  on_failure?: RawAction;
  in?: string;
  timeout?: string;
  env?: z.infer<typeof env>;
  poll?: string;
  gate?: boolean;
}

export const action: z.ZodType<RawAction> = z.lazy(() =>
  table({
    prompt: table({ slot: text, text }).optional(),
    finish: text.optional(),
    fail: text.optional(),
    escalate: z.union([z.boolean(), text], "must be true or a reason").optional(),
    approve: text.optional(),
    run: argv.optional(),
    check: z.array(check).min(1, "must not be empty").optional(),
    on_success: action.optional(),
    on_failure: action.optional(),
    in: text.optional(),
    timeout: duration.optional(),
    env: env.optional(),
    poll: duration.optional(),
    gate: z.boolean().optional(),
  }),
);

const BRANCH = /^(?![-/.])(?!.*(\.\.|\/\/|\/\.|@\{|\.lock(\/|$)|[/.]$))[^\s~^:?*[\\\p{Cc}]+$/u;

export const slot = table({
  name,
  kind: text,
  args: z.array(z.string()).optional(),
  prompt: z.string().optional(),
  worktree: table({
    branch: z.string().regex(BRANCH, "is not a valid branch name").optional(),
    base: text.optional(),
  }).optional(),
  cwd: text.optional(),
  env: env.optional(),
  follows: z.union([text, z.literal(false)], "must be a slot's name, or false").optional(),
  context: z.enum(["keep", "fresh"]).optional(),
});

export const blockedRule = table({
  pattern: z
    .string()
    .regex(/\S/, "must not be empty")
    .refine((pattern) => !pattern.includes("*"), "must be the question's exact text, with no wildcard"),
  send: z.union([text, argv], 'must be key names, such as "enter"'),
});

export const loopKeys = {
  name: text.optional(),
  max_iterations: z.int("must be a whole number").min(0, "must not be negative").optional(),
  on_blocked: z.enum(["escalate", "pause", "auto"]).optional(),
  on_conflict: text.optional(),
  handoff_dir: text.optional(),
  allow_shared_cwd: z.boolean().optional(),
  strict: z.boolean().optional(),
  timeout: duration.optional(),
  turn_timeout: duration.optional(),
  ...sharedKeys,
};

export const loopSettings = table(loopKeys);

export const rule = table({ name: text.optional(), when: predicate, then: action, timeout: duration.optional() });

export const loopFile = table({
  loop: loopSettings.optional(),
  vars: vars.optional(),
  slot: z.array(slot, "must be written as [[slot]] tables").min(1, "must not be empty"),
  rule: z.array(rule, "must be written as [[rule]] tables").optional(),
  blocked_rule: z.array(blockedRule, "must be written as [[blocked_rule]] tables").optional(),
});
