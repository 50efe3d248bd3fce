import * as z from "zod";
import { count, duration, name, predicate, scalar, table, text, vars } from "./common.ts";
import { blockedRule, loopKeys, slot } from "./loop.ts";

export const graphSettings = table({
  ...loopKeys,
  entry: z.union([text, z.array(text).min(1)], "must be a node's name or a list of them").optional(),
  max_concurrent: count.optional(),
});

export const node = table({
  name,
  loop: text.optional(),
  slot: text.optional(),
  task: text.optional(),
  vars: vars.optional(),
  needs: z.array(text).optional(),
  for_each: z
    .union(
      [z.array(scalar), table({ file: text }), table({ field: text })],
      "must be a list, { file = … } or { field = … }",
    )
    .optional(),
  best_of: count.max(32, "must be at most 32").optional(),
  kinds: z.array(text).min(1, "must not be empty").optional(),
  on_conflict: text.optional(),
  queue: text.optional(),
});

export const edge = table({
  from: text,
  when: predicate.optional(),
  then: table({ activate: text }),
  timeout: duration.optional(),
});

export const graphFile = table({
  graph: graphSettings.optional(),
  vars: vars.optional(),
  slot: z.array(slot, "must be written as [[slot]] tables").optional(),
  node: z.array(node, "must be written as [[node]] tables").min(1, "must not be empty"),
  edge: z.array(edge, "must be written as [[edge]] tables").optional(),
  blocked_rule: z.array(blockedRule, "must be written as [[blocked_rule]] tables").optional(),
});
