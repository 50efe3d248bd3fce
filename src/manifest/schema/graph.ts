import * as z from "zod/mini";
import { count, duration, name, predicate, scalar, table, text, vars } from "./common.ts";
import { blockedRule, loopKeys, slot } from "./loop.ts";

export const graphSettings = table({
  ...loopKeys,
  entry: z.optional(z.union([text, z.array(text).check(z.minLength(1))], "must be a node's name or a list of them")),
  max_concurrent: z.optional(count),
});

export const node = table({
  name,
  loop: z.optional(text),
  slot: z.optional(text),
  task: z.optional(text),
  vars: z.optional(vars),
  needs: z.optional(z.array(text)),
  for_each: z.optional(
    z.union(
      [z.array(scalar), table({ file: text }), table({ field: text })],
      "must be a list, { file = … } or { field = … }",
    ),
  ),
  best_of: z.optional(count.check(z.lte(32, "must be at most 32"))),
  kinds: z.optional(z.array(text).check(z.minLength(1, "must not be empty"))),
  on_conflict: z.optional(text),
  queue: z.optional(text),
});

export const edge = table({
  from: text,
  when: z.optional(predicate),
  then: table({ activate: text }),
  timeout: z.optional(duration),
});

export const graphFile = table({
  graph: z.optional(graphSettings),
  vars: z.optional(vars),
  slot: z.optional(z.array(slot, "must be written as [[slot]] tables")),
  node: z.array(node, "must be written as [[node]] tables").check(z.minLength(1, "must not be empty")),
  edge: z.optional(z.array(edge, "must be written as [[edge]] tables")),
  blocked_rule: z.optional(z.array(blockedRule, "must be written as [[blocked_rule]] tables")),
});
