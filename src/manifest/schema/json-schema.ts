/** The JSON Schemas in `schemas/`. Only the script that writes them loads this. */
import * as z from "zod/mini";
import { check } from "./check.ts";
import { predicate } from "./common.ts";
import { DESCRIPTIONS } from "./descriptions.ts";
import { graphFile } from "./graph.ts";
import { kindsFile } from "./kinds.ts";
import { action, loopFile } from "./loop.ts";
import { pipelineFile, taskFile } from "./task.ts";

type Node = z.core.JSONSchema.BaseSchema;

const FORMATS = {
  loop: ["loop.toml", loopFile],
  graph: ["graph.toml", graphFile],
  task: ["task.yaml", z.union([taskFile, pipelineFile])],
  kinds: ["kinds.toml", kindsFile],
} as const;

export type Format = keyof typeof FORMATS;

export function jsonSchemas(): Record<string, Node> {
  const metadata = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries({ action, check, predicate })) metadata.add(schema, { id });
  return Object.fromEntries(
    Object.entries(FORMATS).map(([format, [file, source]]) => {
      // Through text, since zod shares one object between the places that share a schema.
      const schema: Node = JSON.parse(
        JSON.stringify(z.toJSONSchema(source, { target: "draft-7", io: "input", metadata })),
      );
      describe(schema, file);
      for (const [id, node] of Object.entries(schema.definitions ?? {})) describe(node, id);
      return [format, { title: `herdr-loop ${file}`, ...schema }];
    }),
  );
}

function describe(node: Node, table: string): void {
  // Editors disagree on Unicode classes, and one that cannot compile a pattern drops the whole schema.
  if (node.pattern?.includes("\\p{")) delete node.pattern;
  for (const [key, property] of Object.entries(node.properties ?? {}) as [string, Node][]) {
    const description = DESCRIPTIONS[table]?.[key];
    if (!description) throw new Error(`descriptions.ts says nothing of "${key}" in "${table}"`);
    describe(property, key);
    // Draft 7 ignores whatever stands beside a reference.
    if (property.$ref) property.allOf = [{ $ref: property.$ref }];
    delete property.$ref;
    property.description = description;
  }
  for (const part of [node.items, node.additionalProperties, node.anyOf, node.oneOf].flat())
    if (typeof part === "object") describe(part, table);
}
